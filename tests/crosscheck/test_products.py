"""bf16 and quantized matrix products, against PyTorch's operators and torchao's quantizer."""

import random

import bridge
import pytest
import torch
import torch.ao.quantization.fx._decomposed  # Registers the quantized_decomposed operators.
from test_pytorch import in_random_order
from torchao.quantization.quant_primitives import MappingType, choose_qparams_affine, quantize_affine


def noise(rng, sizes, dtype=torch.bfloat16):
    generator = torch.Generator().manual_seed(rng.getrandbits(32))
    return in_random_order(rng, torch.randn(sizes, generator=generator).to(dtype))


def random_batch(rng):
    return [rng.randint(1, 4) for _ in range(rng.randint(0, 2))]


def thinned(rng, sizes):
    return [rng.choice([1, size, size]) for size in sizes][rng.randint(0, 1) :]


def test_gemm_is_matmul_with_a_scaled_addend():
    rng = random.Random(6)
    for _ in range(300):
        m, n, k, batch = rng.randint(1, 40), rng.randint(1, 150), rng.randint(1, 700), random_batch(rng)
        a, b = noise(rng, [*thinned(rng, batch), m, k]), noise(rng, [*thinned(rng, batch), k, n])
        product = a.double() @ b.double()
        addend = noise(rng, thinned(rng, product.shape), rng.choice([torch.float32, torch.bfloat16]))
        alpha, beta = rng.choice([1, 0.125, -3]), rng.choice([1, 0, 0.75])
        c = noise(rng, product.shape, torch.float32)
        bridge.call("gemm", a, b, addend, torch.tensor([alpha, beta], dtype=torch.float32), c)
        magnitude = abs(alpha) * (a.double().abs() @ b.double().abs()) + beta * addend.double().abs()
        assert ((c - (alpha * product + beta * addend.double())).abs() <= (k + 3) * 2**-24 * magnitude).all()


@pytest.mark.parametrize("name", ["linear_packed", "linear_in_place"])
def test_linear_bf16_is_linear(name):
    rng = random.Random(7)
    for _ in range(150):
        n, k = rng.randint(1, 200), rng.randint(1, 1200)
        x, weights, bias = noise(rng, [*random_batch(rng), k]), noise(rng, [n, k]), noise(rng, [n])
        expected = torch.nn.functional.linear(x.float(), weights.float(), bias.float()).bfloat16()
        y = in_random_order(rng, torch.zeros_like(expected))
        bridge.call(name, x, weights, bias, y)
        torch.testing.assert_close(y, expected, rtol=2**-7, atol=1e-4)


@pytest.mark.parametrize("bits", [4, 8])
def test_dynamic_layers_are_per_token_quantization_and_then_linear(bits):
    operators = torch.ops.quantized_decomposed
    rng = random.Random(8)
    rows = agreeing = 0
    for _ in range(150):
        n, group, groups = rng.randint(1, 100), rng.choice([32, 64, 128]), rng.randint(1, 5) if bits == 4 else 1
        x = noise(rng, [rng.randint(1, 20), group * groups], torch.float32) + rng.uniform(-3, 3)
        generator = torch.Generator().manual_seed(rng.getrandbits(32))
        values = torch.randint(-(2 ** (bits - 1)), 2 ** (bits - 1), [n, group * groups], generator=generator)
        scales, bias = noise(rng, [n, groups]).abs() + 0.01, noise(rng, [n], torch.float32)
        y = torch.zeros(len(x), n)
        if bits == 4:
            bridge.call("dynamic_linear", x, (values[:, ::2] + 8 + 16 * (values[:, 1::2] + 8)).byte(), scales, bias, y)
        else:
            bridge.call("dynamic_linear", x, values.char(), scales.float()[:, 0], bias, y)

        step, zero_point = operators.choose_qparams_per_token_asymmetric(x, torch.int8)
        levels = operators.quantize_per_token(x, step, zero_point, -128, 127, torch.int8)
        weights = values * scales.double().repeat_interleave(group, dim=1)
        error = (y - torch.nn.functional.linear((levels.double() - zero_point) * step, weights, bias.double())).abs()
        # PyTorch's reference computes the row's scale in another way, so a rare input falls on the next level.
        rounding = 1e-6 * (256 * step * weights.abs().sum(dim=1) + bias.abs())
        assert (error <= rounding + 2 * step * weights.abs().amax(dim=1)).all()
        rows += len(x)
        agreeing += int((error <= rounding).all(dim=1).sum())
    assert agreeing > 0.98 * rows


@pytest.mark.parametrize("group", [32, 128])
def test_the_int4_quantizer_is_torchao_s(group):
    source = noise(random.Random(9), [64, 512], torch.float32).contiguous()
    nibbles, scales = torch.zeros(64, 256, dtype=torch.uint8), torch.zeros(64, 512 // group, dtype=torch.bfloat16)
    bridge.call("quantize_weights_int4", source, nibbles, scales)
    block = (1, group)
    expected_scales, zero_points = choose_qparams_affine(source, MappingType.SYMMETRIC, block, torch.int8, -8, 7)
    assert torch.equal(scales, expected_scales.bfloat16())
    expected = quantize_affine(source, block, scales.float(), zero_points, torch.int8, -8, 7)
    assert torch.equal(torch.stack([nibbles % 16, nibbles // 16], dim=2).flatten(1).char() - 8, expected)
