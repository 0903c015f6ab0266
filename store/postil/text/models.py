"""The pretrained models that Postil can download, and where they are kept."""

from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from platformdirs import user_data_path

from postil.errors import PostilError
from postil_resources import FOLDER

TAGGER, ENCODER, MULTILINGUAL_ENCODER = "tagger", "encoder", "multilingual-encoder"
_ENCODER_FILES = ("config.json", "tokenizer.json", "model.safetensors")


def models_folder() -> Path:
    return user_data_path("Postil", appauthor=False, roaming=True) / "Models"


@dataclass(frozen=True)
class Model:
    """One commit of a repository on the Hugging Face Hub."""

    kind: str
    # An ISO 639-1 code. It is empty for a model of many languages.
    language: str
    title: str
    repository: str
    revision: str
    megabytes: int
    # Patterns of the files that are fetched.
    wanted: tuple[str, ...] = ("*",)

    @property
    def name(self) -> str:
        return self.repository.partition("/")[2]

    @property
    def folder(self) -> Path:
        """A download is moved here once it is complete."""
        return models_folder() / self.name

    @property
    def partial_folder(self) -> Path:
        return models_folder() / f"{self.name}-{self.revision[:8]}.partial"

    def is_partial(self) -> bool:
        return self.partial_folder.is_dir()

    def location(self) -> Path | None:
        """Where it is bundled, downloaded or installed as a package."""
        for folder in (FOLDER / "models" / self.name, self.folder):
            if folder.is_dir():
                return folder
        package = find_spec(self.name)
        return Path(package.origin).parent if package and package.origin else None


ENGLISH_TAGGER = Model(
    TAGGER, "en", "English", "spacy/en_core_web_sm", "8fb6f8155286360bf5486fe399e2738d1df7ded2", 15
)
MODELS = (
    ENGLISH_TAGGER,
    Model(
        TAGGER,
        "de",
        "German",
        "spacy/de_core_news_sm",
        "3e486021598de8be095c787aae0211b7f84c42d1",
        22,
    ),
    Model(
        ENCODER,
        "en",
        "English",
        "sentence-transformers/all-MiniLM-L6-v2",
        "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
        91,
        _ENCODER_FILES,
    ),
    Model(
        MULTILINGUAL_ENCODER,
        "",
        "Multilingual",
        "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
        "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
        480,
        _ENCODER_FILES,
    ),
)


def find_models(kind: str | None = None, language: str | None = None) -> list[Model]:
    return [
        model
        for model in MODELS
        if kind in (None, model.kind) and (language is None or model.language in ("", language))
    ]


def find_model(kind: str, language: str = "en") -> Model:
    if found := find_models(kind, language):
        return found[0]
    languages = " and ".join(model.language for model in find_models(kind))
    advice = (
        "Any other spaCy pipeline can be used from its folder, with --tagger."
        if kind == TAGGER
        else f"For other languages, download {MULTILINGUAL_ENCODER}."
    )
    raise PostilError(
        f"There is no {kind} to download for {language}, only for {languages}. {advice}"
    )
