"""One of timm's pretrained classifiers, and photographs in the form that it takes."""

from pathlib import Path

import skimage.data
import timm
import torch
from PIL import Image, ImageOps
from torchvision.transforms import functional

SHIPPED = Path(skimage.data.__file__).parent
PHOTOGRAPHS = ["chelsea.png", "coffee.png", "rocket.jpg", "motorcycle_left.png", "camera.png", "astronaut.png"]
CALIBRATION = [
    "brick.png",
    "coins.png",
    "grass.png",
    "hubble_deep_field.jpg",
    "ihc.png",
    "moon.png",
    "retina.jpg",
    "clock_motion.png",
    "page.png",
    "color.png",
]


class PretrainedModel:
    def __init__(self, name: str) -> None:
        source = "local-dir" if Path(name).is_dir() else "hf-hub"
        self.model = timm.create_model(f"{source}:{name}", pretrained=True).eval().requires_grad_(False)
        self.config = timm.data.resolve_model_data_config(self.model)

    def read(self, path: Path) -> torch.Tensor:
        """Interleaved 8-bit RGB, cropped as the model expects."""
        with Image.open(path) as file:
            image = ImageOps.exif_transpose(file).convert("RGB")
        side = self.config["input_size"][1]
        image = functional.resize(image, int(side / self.config["crop_pct"]), functional.InterpolationMode.BICUBIC)
        return functional.pil_to_tensor(functional.center_crop(image, side)).permute(1, 2, 0).contiguous()

    def normalized(self, pixels: torch.Tensor) -> torch.Tensor:
        image = (pixels / 255 - torch.tensor(self.config["mean"])) / torch.tensor(self.config["std"])
        return image[None].permute(0, 3, 1, 2)

    def batch_of(self, paths: list[Path]) -> torch.Tensor:
        return torch.cat([self.normalized(self.read(path)) for path in paths])
