"""Articles' images: finding them, and encoding them with a pretrained model."""

import hashlib
import io
import uuid
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import torch
import transformers
from PIL import Image, ImageOps
from torch import Tensor, nn

from newsprism.article import Article
from newsprism.errors import InputError
from newsprism.net.download import Request, download
from newsprism.research.backbones import pretrained
from newsprism.research.system import Settings
from newsprism.runtime.progress import log, progress_bar
from newsprism.runtime.settings import settings as process_settings

IMAGE_SETTINGS: Settings = {"download_images": False, "allow_private": False}
MAX_BYTES = 20 * 2**20
MAX_PIXELS = 50_000_000
DOWNLOAD_SECONDS = 20

_FORMATS = ("JPEG", "PNG", "WEBP", "GIF", "BMP", "AVIF")
_DOWNLOADS_AT_ONCE = 4
_BATCH = 8


def open_image(path: Path) -> Image.Image:
    if not path.is_file() or path.stat().st_size > MAX_BYTES:
        raise InputError(f"it is not a file of at most {MAX_BYTES:,} bytes")
    image = Image.open(io.BytesIO(path.read_bytes()), formats=_FORMATS)
    if image.width * image.height > MAX_PIXELS:
        raise InputError(f"it has {image.width * image.height:,} pixels, and the limit is {MAX_PIXELS:,}")
    # Resizing by the shorter side would blow a thin strip up without bound.
    if not 2 < min(image.size) >= max(image.size) / 50:
        raise InputError("it is a tracking pixel or a strip, not a picture")
    return ImageOps.exif_transpose(image).convert("RGB")


def find_images(articles: Sequence[Article], settings: Settings) -> list[Path | None]:
    """Each article's image as a readable file, or None where it is missing or corrupt."""
    addresses = list(dict.fromkeys(article.image for article in articles if article.image))
    paths, faults = {}, []
    with (
        ThreadPoolExecutor(_DOWNLOADS_AT_ONCE) as pool,
        progress_bar("Finding images", len(addresses), "images") as bar,
    ):
        for address, found in zip(
            addresses, pool.map(partial(_find, settings=settings), addresses), strict=True
        ):
            if isinstance(found, Path):
                paths[address] = found
            else:
                faults.append(f"{address[:200]}: {found}")
            bar.update()
    if faults:
        log.warning("Images treated as missing: %d. The first is %r", len(faults), faults[0])
    return [paths.get(article.image or "") for article in articles]


def _find(address: str, settings: Settings) -> Path | str:
    try:
        path = Path(address)
        if "://" in address or address.startswith(("//", "\\\\")):
            path = process_settings().cache / "images" / hashlib.sha256(address.encode()).hexdigest()
            if not settings["download_images"]:
                return "it is an address, and is fetched only with --set download_images=true"
            if not path.exists():
                path.parent.mkdir(parents=True, exist_ok=True)
                body = download(Request(address, MAX_BYTES), DOWNLOAD_SECONDS, settings["allow_private"]).body
                (draft := path.with_name(uuid.uuid4().hex)).write_bytes(body)
                draft.replace(path)
        open_image(path)
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        return str(error)
    return path


class ImageBackbone(nn.Module):
    """A vision transformer, or CLIP, which also reads text. None stands for the paper's white image."""

    def __init__(self, name: str, trainable: bool) -> None:
        super().__init__()
        self.model = pretrained(transformers.AutoModel, name).requires_grad_(trainable)
        self.processor = pretrained(transformers.AutoImageProcessor, name)
        self.name, self.trainable, self.reads_text = name, trainable, hasattr(self.model, "get_text_features")
        self.width: int = (
            self.model.config.projection_dim if self.reads_text else self.model.config.hidden_size
        )
        if self.reads_text:
            self.model.text_model.requires_grad_(False)

    def prepare(self, paths: Sequence[Path | None]) -> list:
        """What `forward` takes: the paths or, where the model is frozen, their vectors."""
        return list(paths) if self.trainable else list(self.encode(paths))

    def forward(self, images: Sequence) -> Tensor:
        return self._vectors(images) if self.trainable else torch.stack(list(images)).to(self.model.device)

    def _vectors(self, paths: Sequence[Path | None]) -> Tensor:
        images = [open_image(path) if path else Image.new("RGB", (224, 224), "white") for path in paths]
        pixels = self.processor(images=images, return_tensors="pt")["pixel_values"].to(self.model.device)
        if self.reads_text:
            return self.model.get_image_features(pixel_values=pixels).pooler_output
        return self.model(pixel_values=pixels).last_hidden_state[:, 0]

    @torch.no_grad()
    def encode(self, paths: Sequence[Path | None]) -> Tensor:
        self.eval()
        rows = {path: row for row, path in enumerate(dict.fromkeys(paths))}
        distinct, parts = list(rows), []
        with progress_bar("Encoding images", len(distinct), "images") as bar:
            for start in range(0, len(distinct), _BATCH):
                parts.append(self._vectors(distinct[start : start + _BATCH]).float().cpu())
                bar.update(len(parts[-1]))
        return torch.cat(parts)[[rows[path] for path in paths]]

    @torch.no_grad()
    def encode_texts(self, texts: Sequence[str]) -> Tensor:
        if not self.reads_text:
            raise InputError(
                f"{self.name} has no text encoder. This system needs a CLIP model as its image_backbone."
            )
        tokenizer, parts = pretrained(transformers.AutoTokenizer, self.name), []
        limit = self.model.config.text_config.max_position_embeddings
        for start in range(0, len(texts), _BATCH):
            batch = [text[: 20 * limit] for text in texts[start : start + _BATCH]]
            inputs = tokenizer(
                batch, padding=True, truncation=True, max_length=limit, return_tensors="pt"
            ).to(self.model.device)
            parts.append(
                self.model.get_text_features(
                    inputs["input_ids"], inputs["attention_mask"]
                ).pooler_output.cpu()
            )
        return torch.cat(parts)
