"""The pretrained models that Postil can download, and where they are kept."""

from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
lazy from importlib.metadata import entry_points

from platformdirs import user_data_path

from postil.errors import PostilError
from postil_resources import FOLDER

TAGGER, ENCODER, MULTILINGUAL_ENCODER = "tagger", "encoder", "multilingual-encoder"
PARTIAL = ".partial"
_ENCODER_FILES = ("config.json", "tokenizer.json", "model.safetensors")


def models_folder() -> Path:
    return user_data_path("Postil", appauthor=False, roaming=True) / "Models"


@dataclass(frozen=True)
class Model:
    """A repository on the Hugging Face Hub, at one commit or at the latest."""

    kind: str
    # An ISO 639-1 code. It is empty for a model of many languages.
    language: str
    title: str
    repository: str
    revision: str
    # 0 if it is not known.
    megabytes: int
    # Patterns of the files that are fetched.
    wanted: tuple[str, ...] = ("*",)

    @property
    def name(self) -> str:
        return self.repository.partition("/")[2]

    @property
    def size_note(self) -> str:
        return f", about {self.megabytes} MB" if self.megabytes else ""

    @property
    def folder(self) -> Path:
        """A download is moved here once it is complete."""
        return models_folder() / self.name

    @property
    def partial_folder(self) -> Path:
        return models_folder() / f"{self.name}-{self.revision[:8]}{PARTIAL}"

    def is_partial(self) -> bool:
        return self.partial_folder.is_dir()

    def location(self) -> Path | None:
        """Where it is bundled, downloaded or installed as a package."""
        for folder in (FOLDER / "models" / self.name, self.folder):
            if folder.is_dir():
                return folder
        package = find_spec(self.name)
        return Path(package.origin).parent if package and package.origin else None


# spaCy's pipelines for Chinese, Japanese, Russian and Ukrainian need libraries that Postil lacks.
_OTHER_TAGGERS = {
    "ca": "Catalan", "hr": "Croatian", "da": "Danish", "nl": "Dutch", "fi": "Finnish",
    "fr": "French", "el": "Greek", "it": "Italian", "ko": "Korean", "lt": "Lithuanian",
    "mk": "Macedonian", "nb": "Norwegian", "pl": "Polish", "pt": "Portuguese", "ro": "Romanian",
    "sl": "Slovenian", "es": "Spanish", "sv": "Swedish",
}  # fmt: skip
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
    *(
        Model(TAGGER, code, title, f"spacy/{code}_core_news_sm", "main", 0)
        for code, title in _OTHER_TAGGERS.items()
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


def installed_package(language: str) -> str | None:
    """The name of a spaCy pipeline for the language that is installed as a Python package."""
    names = sorted(entry_points(group="spacy_models").names)
    return next((n for n in names if n.startswith(f"{language}_") and find_spec(n)), None)


def find_model(kind: str, language: str = "en") -> Model:
    if found := find_models(kind, language):
        return found[0]
    languages = ", ".join(sorted(model.language for model in find_models(kind)))
    advice = (
        "Any other spaCy pipeline can be used from its folder, with --tagger."
        if kind == TAGGER
        else f"For other languages, download {MULTILINGUAL_ENCODER}."
    )
    raise PostilError(
        f"There is no {kind} to download for {language}, only for {languages}. {advice}"
    )
