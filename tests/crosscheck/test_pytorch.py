import itertools
import random

import bridge
import numpy
import pytest
import torch
from executorch.exir.tensor import dim_order_from_stride

REAL_DTYPES = [
    *(torch.bool, torch.uint8, torch.int8, torch.uint16, torch.int16, torch.uint32, torch.int32, torch.int64),
    *(torch.float16, torch.bfloat16, torch.float32, torch.float64),
]


def in_random_order(rng, tensor):
    order = rng.sample(range(tensor.dim()), tensor.dim())
    return torch.empty_permuted(tensor.shape, order, dtype=tensor.dtype).copy_(tensor)


def random_tensor(rng):
    sizes = [rng.choice([1, 2, 3, 4, 6]) for _ in range(rng.randint(1, 4))]
    return in_random_order(rng, torch.arange(numpy.prod(sizes)).reshape(sizes))


def random_factors(rng, product):
    first = rng.choice([d for d in range(1, product + 1) if product % d == 0] or [2])
    return rng.choice([[first, product // first], [first, 1, -1], [-1, first], [product], [first, 5]])


def random_step(rng, x):
    """The operation's name, its numbers, and PyTorch's way to do it. Some are deliberately wrong."""
    rank = x.dim()
    if rank == 0:
        return "unsqueeze", [0], lambda: x.unsqueeze(0)
    axis, other = rng.randrange(-rank, rank), rng.randrange(rank)
    axes = rng.sample(range(rank), rank)
    begin, end, step = rng.randint(-4, 1), rng.choice([-1, 3, 9, 9]), rng.randint(1, 3)
    stretched = [2] * rng.randint(0, 1) + [rng.choice([-1, 3]) if size == 1 else size for size in x.shape]
    sizes, parts = random_factors(rng, x.numel()), random_factors(rng, x.shape[axis])
    first, last = sorted([axis % rank, other])
    joined = [*x.shape[:first], x.shape[first : last + 1].numel(), *x.shape[last + 1 :]]
    return rng.choice(
        [
            ("permute", axes, lambda: x.permute(axes)),
            ("transpose", [axis, other], lambda: x.transpose(axis, other)),
            ("slice", [axis, begin, end, step], lambda: torch.ops.aten.slice(x, axis, begin, end, step)),
            ("select", [axis, begin], lambda: x.select(axis, begin)),
            ("broadcast", stretched, lambda: x.expand(stretched)),
            ("squeeze", [], x.squeeze),
            ("unsqueeze", [axis], lambda: x.unsqueeze(axis)),
            ("reshape", sizes, lambda: x.view(sizes)),
            ("flatten", [first, last], lambda: x.view(joined)),
            ("split", [axis, *parts], lambda: x.unflatten(axis, parts)),
        ]
    )


def test_chains_of_view_operations_reach_the_same_memory_and_fail_alike():
    rng = random.Random(1)
    refused = 0
    for _ in range(4000):
        ours = theirs = random_tensor(rng)
        for _ in range(6):
            name, numbers, pytorch_way = random_step(rng, theirs)
            try:
                theirs = pytorch_way()
            except (RuntimeError, IndexError):
                refused += 1
                with pytest.raises(bridge.RefusedError):
                    bridge.view(name, ours, numbers)
                continue
            ours = torch.from_dlpack(bridge.view(name, ours, numbers))
            assert torch.equal(ours, theirs), (name, numbers)
            assert theirs.numel() == 0 or ours.data_ptr() == theirs.data_ptr()
    assert refused > 1000


def test_flip_gives_the_values_of_pytorch_s_copy():
    rng = random.Random(2)
    for _ in range(200):
        x = random_tensor(rng)
        axis = rng.randrange(x.dim())
        assert numpy.array_equal(numpy.from_dlpack(bridge.view("flip", x, [axis])), x.flip(axis).numpy())


def test_the_pytorch_convention_is_pytorch_s():
    rng = random.Random(3)
    memory = torch.empty(1000)
    for _ in range(3000):
        sizes = [rng.randint(2, 3) for _ in range(rng.randint(1, 5))]  # Export may rewrite a size-1 axis's stride.
        x = memory.as_strided(sizes, [rng.choice([0, 1, 2, 3, 4, 6, 12]) for _ in sizes])
        answer = bridge.integers([0] * (x.dim() + 1))
        bridge.call("pytorch_order", x, answer)
        assert tuple(answer[:-1]) == x.dim_order()
        if answer[-1]:
            with pytest.raises(RuntimeError):
                x.dim_order(ambiguity_check=True)
        else:
            x.dim_order(ambiguity_check=True)


def test_the_export_convention_is_executorch_s():
    rng = random.Random(4)
    for _ in range(3000):
        x = in_random_order(rng, torch.empty([rng.randint(1, 3) for _ in range(rng.randint(1, 6))]))
        answer = bridge.integers([0] * x.dim())
        bridge.call("executorch_order", bridge.integers(x.shape), bridge.integers(x.stride()), x.dim(), answer)
        assert tuple(answer) == dim_order_from_stride(x.stride(), tuple(x.shape))


@pytest.mark.parametrize(("source", "target"), list(itertools.product(REAL_DTYPES, REAL_DTYPES)))
def test_casts_agree(source, target):
    rng = random.Random(4)
    values = torch.rand(5, 7, 40, dtype=torch.float64, generator=torch.Generator().manual_seed(4))
    # A float that does not fit an integer has no defined result in PyTorch.
    fits_only = source.is_floating_point and not target.is_floating_point
    values = values * 126 if fits_only else (values - 0.5) * 2.0 ** (values.flip(0) * 50)
    x = in_random_order(rng, values.to(source) if source.is_floating_point else values.long().to(source))
    y = in_random_order(rng, torch.zeros(x.shape, dtype=target))
    bridge.call("convert", x, y)
    assert y.tolist() == x.to(target).tolist()


def test_view_copy_is_reshape():
    rng = random.Random(5)
    for _ in range(500):
        x = random_tensor(rng)
        expected = x.reshape(rng.sample(x.shape, x.dim()))
        y = in_random_order(rng, torch.zeros_like(expected))
        bridge.call("view_copy", x, y)
        assert torch.equal(y, expected)
