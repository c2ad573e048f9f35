"""Pretrained models, from Hugging Face."""

import copy
import re

import pytest
import torch
import transformers
from lab import run_exported
from tenlay.export import export_network
from torch import nn
from torch.utils.dlpack import to_dlpack

from examples.pytorch import classify, int8_export, language_model, photographs

LANGUAGE_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


@pytest.fixture(scope="module")
def resnet():
    return classify.Classifier(
        "timm/resnet18.a1_in1k", [photographs.SHIPPED / name for name in photographs.CALIBRATION]
    )


@pytest.fixture(scope="module")
def exported_resnet(resnet, tmp_path_factory):
    folder = tmp_path_factory.mktemp("resnet")
    batches = [(image,) for image in resnet.calibration.contiguous().split(1)]
    export_network(resnet.model, batches[0], folder / "net.txt", folder / "weights", batches)
    return folder


def test_resnet_in_float_matches_pytorchs_logits(resnet, tmp_path):
    image = resnet.calibration[:1].contiguous()
    export_network(resnet.model, (image,), tmp_path / "net.txt", tmp_path / "weights", as_float=True)
    report, [ours] = run_exported(tmp_path, [image])
    with torch.no_grad():
        theirs = resnet.model(image)
    assert "winograd_f32" in report
    assert (ours - theirs).abs().max() <= 1e-4 * theirs.abs().max()


def check_agreement(real, ours):
    assert torch.corrcoef(torch.stack([real, ours]))[0, 1] > 0.95
    # Where float itself has a near tie, either of the two will do.
    best = real.topk(2)
    assert ours.argmax() in best.indices[best.values > best.values[0] - 0.1]


@pytest.mark.parametrize("name", photographs.PHOTOGRAPHS)
def test_resnet_in_int8_has_the_top_class_of_float(resnet, name):
    pixels = resnet.read(photographs.SHIPPED / name)
    real, ours = resnet.float_scores(pixels), resnet.int8_scores(pixels)
    check_agreement(real, ours)
    assert torch.equal(ours, resnet.int8_scores(pixels, threads=3))


def test_the_network_names_a_bad_image_or_layer(resnet):
    with pytest.raises(RuntimeError, match="wrong size"):
        resnet.int8_scores(torch.zeros(100, 224, 3, dtype=torch.uint8))
    with pytest.raises(RuntimeError, match="pixels: wrong dtype"):
        resnet.int8_scores(torch.zeros(224, 224, 3))
    with pytest.raises(int8_export.ExportError, match="lookup has no int8 operator"):
        int8_export.export_int8(
            nn.Sequential(nn.Conv2d(3, 4, 1), nn.GELU(), nn.Linear(4, 1)), [0] * 3, [1] * 3, torch.rand(1, 3, 4, 4)
        )


def test_the_lab_runs_resnet_as_float_does(resnet, exported_resnet):
    for name in photographs.PHOTOGRAPHS:
        pixels = resnet.read(photographs.SHIPPED / name)
        _, [scores] = run_exported(exported_resnet, [resnet.normalized(pixels).contiguous()])
        check_agreement(resnet.float_scores(pixels), scores[0])


def test_the_lab_runs_resnet_on_simd_kernels(resnet, exported_resnet):
    report, _ = run_exported(exported_resnet, [resnet.calibration[:1].contiguous()])
    layers = {kernel: int(count) for kernel, count in re.findall(r"(\w+) in (\d+) layers?", report)}
    assert sum(layers.values()) >= 20 + 1 + 8 + 1, "convolutions, the linear layer, adds and the max pool"
    assert not [kernel for kernel in layers if "scalar" in kernel]


def int8_scores_of(model, calibration):
    """For a white image."""
    network = int8_export.export_int8(model, [0] * 3, [1] * 3, calibration)
    scores = torch.empty(2)
    network.run(to_dlpack(torch.full((4, 4, 3), 255, dtype=torch.uint8)), to_dlpack(scores), 1)
    return scores


class Doubled(nn.Module):
    def forward(self, x):
        return x + x


def test_int8_keeps_a_dead_channels_bias_and_adds_a_tensor_to_itself():
    torch.manual_seed(0)
    conv = nn.Conv2d(3, 2, 1).requires_grad_(False)
    conv.weight[0], conv.bias[0] = 1e-9, 20
    model = nn.Sequential(conv, Doubled(), nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(2, 2))
    white = torch.ones(1, 3, 4, 4)
    torch.testing.assert_close(int8_scores_of(model, white), model(white)[0], rtol=0, atol=0.3)


def test_int8_refuses_what_it_would_get_wrong():
    image = torch.ones(1, 3, 4, 4)
    with pytest.raises(int8_export.ExportError, match="has no int8 operator"):
        int8_scores_of(nn.Sequential(nn.Conv2d(3, 2, 3, padding=1, padding_mode="reflect")), image)
    image[0, 0, 0, 0] = torch.nan
    with pytest.raises(int8_export.ExportError, match="a NaN or an infinity in calibration"):
        int8_scores_of(nn.Sequential(nn.Conv2d(3, 2, 1)), image)


def with_rounded_weights(model):
    """What 4-bit weights cost if each group is scaled by its largest magnitude, by PyTorch's arithmetic."""
    model = copy.deepcopy(model)
    for layer in model.modules():
        if isinstance(layer, nn.Linear):
            groups = layer.weight.unflatten(1, (-1, language_model.GROUP))
            scales = (groups.abs().amax(2, keepdim=True) / 7.5).bfloat16().float()
            layer.weight = nn.Parameter(((groups / scales).round().clamp(-8, 7) * scales).flatten(1))
    return model


def test_a_language_model_keeps_its_top_tokens():
    models = language_model.variants_of(LANGUAGE_MODEL)
    del models["PyTorch bf16"]
    for name in ("tenlay bf16", "tenlay 8da4w"):
        assert not any(isinstance(module, nn.Linear) for module in models[name].modules())
    models["rounded"] = with_rounded_weights(models["PyTorch fp32"])
    tokens = language_model.tokens_of(LANGUAGE_MODEL, language_model.read_text(language_model.TEXT))
    found = language_model.qualities_of(models, tokens)
    print(found)
    assert all(quality.finite for quality in found.values())
    assert found["tenlay bf16"].agreement >= 0.95
    assert found["tenlay 8da4w"].perplexity < 0.95 * found["rounded"].perplexity


def test_a_folder_with_transposed_weights_and_biases(tmp_path):
    """GPT-2's layers are Conv1D, and here some have rows that are not whole groups."""
    torch.manual_seed(0)
    model = transformers.GPT2LMHeadModel(transformers.GPT2Config(vocab_size=99, n_embd=48, n_layer=1, n_head=2))
    nn.init.normal_(model.transformer.h[0].mlp.c_proj.bias)
    model.save_pretrained(tmp_path)
    models = language_model.variants_of(str(tmp_path))
    tokens = torch.randint(99, (1, 20))
    expected = models["PyTorch fp32"](tokens).logits
    assert sum(isinstance(module, language_model.Linear) for module in models["tenlay 8da4w"].modules()) == 5
    for name in ("tenlay bf16", "tenlay 8da4w"):
        torch.testing.assert_close(models[name](tokens).logits, expected, rtol=0, atol=0.01)
    assert all(min(speeds) > 0 for speeds in language_model.speeds_of({"": models["tenlay bf16"]}, tokens, 1).values())


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_text_reads_alike_however_it_was_saved(tmp_path, encoding):
    (tmp_path / "text").write_bytes("Café\r\n\r\nNext\r\n".encode(encoding))
    assert language_model.read_text(tmp_path / "text") == "Café\n\nNext"
