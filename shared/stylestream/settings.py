"""Settings, from flags, then STYLESTREAM_* variables, then ./stylestream.toml."""

import tomllib
from pathlib import Path
from typing import Any, Literal

from platformdirs import user_cache_path
from pydantic import Field, SecretStr, ValidationError, field_validator
from pydantic_settings import (
    BaseSettings,
    PydanticBaseSettingsSource,
    SettingsConfigDict,
    TomlConfigSettingsSource,
)

from stylestream.errors import UserError


class ModelSettings(BaseSettings):
    detector: str = Field(
        "facebook/detr-resnet-50", description="Hugging Face name or folder of the detector"
    )
    detector_size: int = Field(
        384, ge=128, le=1024, description="The detector sees the area of a square with this side"
    )
    trunk: str = Field(
        "facebook/dinov2-small", description="Hugging Face name or folder of a DINOv2 model"
    )
    heads: Path | None = Field(
        None, description="A folder from `train`; a store keeps the heads it was first filled with"
    )
    device: Literal["auto", "cpu", "cuda"] = Field("auto", description="`auto`, `cpu` or `cuda`")
    threads: int | None = Field(None, ge=1, description="CPU threads for the models; all if unset")
    cache: Path = Field(
        default_factory=lambda: user_cache_path("stylestream"),
        description="Where exported models are kept; the user's cache folder if unset",
    )

    def of_models(self) -> dict[str, Any]:
        """Which networks run, and how. The heads are left out: they belong to a store."""
        return self.model_dump(include=set(ModelSettings.model_fields) - {"heads"})


class Settings(ModelSettings):
    model_config = SettingsConfigDict(
        env_prefix="STYLESTREAM_", toml_file="stylestream.toml", env_ignore_empty=True
    )

    data: Path = Field(Path("stylestream-data"), description="The data folder")
    clickhouse_url: SecretStr | None = Field(
        None, description="`http[s]://user:password@host:port/database`; embedded if unset"
    )
    cities: Path | None = Field(None, description="A table of your own cities")
    date_order: Literal["dmy", "mdy"] | None = Field(
        None, description="How to read a date such as 03/04/2024: `dmy` or `mdy`"
    )
    ftd_threshold: float | None = Field(
        None,
        ge=0,
        lt=1,
        description="Change of share beyond which a codeword appears or disappears. "
        "The store remembers it; a new store has 0.01",
    )

    @field_validator("data", "cities", "heads", "cache")
    @classmethod
    def _expand_home(cls, path: Path | None) -> Path | None:
        return path and path.expanduser()

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        return init_settings, env_settings, TomlConfigSettingsSource(settings_cls)


def load_settings(**flags: Any) -> Settings:
    """Flags that are None were not given."""
    try:
        return Settings(**{name: value for name, value in flags.items() if value is not None})
    except ValidationError as error:
        first = error.errors()[0]
        problem = "no such setting" if first["type"] == "extra_forbidden" else first["msg"]
        raise UserError(f"setting {first['loc'][0]}: {problem}") from None
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise UserError(f"stylestream.toml is not TOML in UTF-8: {error}") from None
