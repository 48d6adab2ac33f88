"""Settings, from flags, then STYLESTREAM_* variables, then ./stylestream.toml."""

import tomllib
from ipaddress import IPv4Network, IPv6Network
from pathlib import Path
from typing import Annotated, Any, Literal

from platformdirs import user_cache_path
from pydantic import BaseModel, Field, FilePath, SecretStr, ValidationError, field_validator
from pydantic_settings import (
    BaseSettings,
    NoDecode,
    PydanticBaseSettingsSource,
    SettingsConfigDict,
    SettingsError,
    TomlConfigSettingsSource,
)

from stylestream.errors import UserError
from stylestream.presets import PRESETS, Preset, PresetName
from stylestream.windows import Period

Network = IPv4Network | IPv6Network

KAFKA_RECEIVER = "kafka://"

_REMEMBERED = " The store remembers it; a new store has "
_CA = "A PEM file of the authorities to trust; the usual ones if unset"
_CERTIFICATE = "A PEM file with our certificate and its key, for mutual TLS"


class ModelSettings(BaseSettings):
    detector: str = Field(
        "facebook/detr-resnet-50", description="Hugging Face name or folder of the detector"
    )
    preset: PresetName = Field(
        "fast", description="`fast`, or `thorough` to find small people in large photos too"
    )
    detector_size: int | None = Field(
        None,
        ge=128,
        le=1536,
        description="Run the detector untuned, on the area of a square with this side",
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

    @property
    def looking(self) -> Preset:
        preset = PRESETS[self.preset]
        return preset._replace(detector_size=self.detector_size or preset.detector_size)

    def of_models(self) -> dict[str, Any]:
        """Which networks run, and how. The heads are left out: they belong to a store."""
        return self.model_dump(include=set(ModelSettings.model_fields) - {"heads"})


class ServerSettings(BaseSettings):
    clickhouse_url: SecretStr = Field(
        SecretStr(""), description="`http[s]://user:password@host:port/database`; embedded if unset"
    )
    clickhouse_ca: FilePath | None = Field(None, description=_CA)
    clickhouse_certificate: FilePath | None = Field(None, description=_CERTIFICATE)

    triton_url: str | None = Field(
        None,
        description="`grpc://host:port`, or `grpcs://` for TLS. If unset, `run` keeps the models "
        "in its process, and a worker takes 127.0.0.1:8001",
    )
    triton_ca: FilePath | None = Field(None, description=_CA)
    triton_certificate: FilePath | None = Field(None, description=_CERTIFICATE)
    triton_headers: dict[str, SecretStr] = Field(
        {}, description='Sent with each request, such as `{"authorization": "Bearer ..."}`'
    )
    triton_batch: int = Field(16, ge=1, le=128, description="Photos in a request")
    triton_requests: int = Field(4, ge=1, le=64, description="Requests in flight from one process")
    triton_deadline: float = Field(120, gt=0, description="Seconds that a request may take")

    kafka: str | None = Field(None, description="`host:port,...`; 127.0.0.1:9092 if unset")
    kafka_tls: bool | None = Field(
        None, description="If unset, TLS is on where there is a user name or a certificate"
    )
    kafka_ca: FilePath | None = Field(None, description=_CA)
    kafka_certificate: FilePath | None = Field(None, description=_CERTIFICATE)
    kafka_username: str | None = Field(None, description="For SASL")
    kafka_password: SecretStr = Field(SecretStr(""), description="For SASL")
    kafka_mechanism: Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"] = Field(
        "PLAIN", description="`PLAIN`, `SCRAM-SHA-256` or `SCRAM-SHA-512`"
    )
    kafka_prefix: str = Field(
        "stylestream", pattern=r"^[A-Za-z0-9._-]{1,200}$", description="Of topics and groups"
    )


class ClusterSettings(BaseSettings):
    kafka_partitions: int = Field(
        12, ge=1, description="Of a new photos topic: the most vision workers that can share it"
    )
    photo_retention_hours: float = Field(24, ge=0.1, description="Of a new photos topic")
    max_backlog: int = Field(
        100_000, ge=1, description="`produce` waits while the workers are this many photos behind"
    )
    kafka_session_seconds: float = Field(
        15, ge=6, le=90, description="How long a silent worker keeps its partitions"
    )
    error_ceiling: int = Field(
        20, ge=0, description="A worker halts after more unexpected errors in 200 messages"
    )
    stall_seconds: float = Field(
        180, gt=0, description="/health fails after this long with lag and no progress"
    )
    metrics_host: str = Field("127.0.0.1", description="Where a worker serves /metrics and /health")
    metrics_port: int = Field(0, ge=0, le=65535, description="0 takes a free port, and logs it")


class Receiver(BaseModel, extra="forbid"):
    """Where alerts go, and which."""

    url: SecretStr
    secret: SecretStr = SecretStr("")
    cities: list[str] = []
    styles: list[str] = []
    kinds: list[Literal["rising", "novel", "fading"]] = ["rising", "novel"]
    confidence: float = Field(default=0, ge=0, lt=1)
    least_rise: float = Field(default=1, ge=1)
    send_resolved: bool = False


class AlertSettings(BaseSettings):
    alert_period: Period | None = Field(
        None, description="The windows to judge, such as `week`." + _REMEMBERED + "`month`"
    )
    alert_confidence: float | None = Field(
        None,
        ge=0.3,
        lt=1,
        description="The probability that raises an alert." + _REMEMBERED + "0.7",
    )
    alert_least_rise: float | None = Field(
        None, gt=1, description="The least factor that counts as a rise." + _REMEMBERED + "1.5"
    )
    alert_url: SecretStr = Field(SecretStr(""), description="A webhook or an Apprise URL")
    alert_secret: SecretStr = Field(SecretStr(""), description="Signs what goes to that webhook")
    receivers: list[Receiver] = Field([], description="More of them, each with its rules")
    codebook_learns: bool = Field(
        True, description="Add codewords for never-seen styles, and replace the starter in time"
    )


class FeedSettings(BaseSettings):
    cities: Path | None = Field(None, description="A table of your own cities")
    date_order: Literal["dmy", "mdy"] | None = Field(
        None, description="How to read a date such as 03/04/2024: `dmy` or `mdy`"
    )
    private_networks: Annotated[list[Network], NoDecode] = Field(
        [], description="Networks such as `10.2.0.0/16` that a photo's URL may lead to"
    )
    downloads: int = Field(16, ge=1, le=128, description="Downloads at once")
    downloads_per_host: int = Field(6, ge=1, le=128, description="Of those, from one server")
    contact: str | None = Field(
        None, max_length=200, description="Your email or URL, for the servers that you ask"
    )
    poll_seconds: float | None = Field(
        None, gt=0, description="Between looks at a followed source; suited to each if unset"
    )
    flickr_key: SecretStr = Field(SecretStr(""), description="For `flickr:CITY`")
    licences: Literal["open", "cc", "any"] = Field(
        "open", description="Of Flickr's photos: `open`, `cc` (with NC and ND too) or `any`"
    )
    flickr_url: str = Field("https://api.flickr.com/services/rest/", description="Its API")
    commons_url: str = Field("https://commons.wikimedia.org/w/api.php", description="Its API")
    yfcc_mirror: str | None = Field(
        None, description="A copy of YFCC100M's photos, such as `s3://multimedia-commons`"
    )
    push_token: SecretStr = Field(
        SecretStr(""), description="For `POST /photos`; made in the data folder if unset"
    )
    max_spooled: int = Field(
        2000, ge=1, description="`run --listen` answers 429 while this many pushed photos wait"
    )
    retention_days: int | None = Field(
        None,
        ge=0,
        le=50_000,
        description="Street photos taken longer ago are removed; 0 keeps all." + _REMEMBERED + "0",
    )


class DashboardSettings(BaseSettings):
    dashboard_host: str = Field("127.0.0.1", description="Any but loopback needs a token")
    dashboard_port: int = Field(8765, ge=0, le=65535, description="0 takes a free port")
    dashboard_url: str | None = Field(None, description="If set, notifications link to it")
    dashboard_token: SecretStr = Field(
        SecretStr(""), description="If set, every visitor needs it; 16 characters or more"
    )


class Settings(
    AlertSettings, DashboardSettings, FeedSettings, ClusterSettings, ServerSettings, ModelSettings
):
    model_config = SettingsConfigDict(
        env_prefix="STYLESTREAM_", toml_file="stylestream.toml", env_ignore_empty=True
    )

    data: Path = Field(Path("stylestream-data"), description="The data folder")
    ftd_threshold: float | None = Field(
        None,
        ge=0,
        lt=1,
        description="Change of share beyond which a codeword appears or disappears."
        + _REMEMBERED
        + "0.01",
    )
    thumbnail_gigabytes: float | None = Field(
        None,
        gt=0,
        allow_inf_nan=False,
        description="Beyond this, the thumbnails are thinned out for good." + _REMEMBERED + "10",
    )

    def all_receivers(self) -> list[Receiver]:
        """Kafka's alerts topic is one, wherever there is a Kafka."""
        plain = [Receiver(url=self.alert_url, secret=self.alert_secret)] if self.alert_url else []
        topic = [Receiver(url=SecretStr(KAFKA_RECEIVER), send_resolved=True)] if self.kafka else []
        return [*topic, *plain, *self.receivers]

    @field_validator("data", "cities", "heads", "cache")
    @classmethod
    def _expand_home(cls, path: Path | None) -> Path | None:
        return path and path.expanduser()

    @field_validator("private_networks", mode="before")
    @classmethod
    def _split_list(cls, value: Any) -> Any:
        return value.replace(",", " ").split() if isinstance(value, str) else value

    @field_validator("alert_period", "date_order", "device", "licences", mode="before")
    @classmethod
    def _small_letters(cls, value: Any) -> Any:
        return value.lower() if isinstance(value, str) else value

    @field_validator("kafka_mechanism", mode="before")
    @classmethod
    def _capitals(cls, value: Any) -> str:
        return str(value).upper()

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
        raise UserError(f"setting {'.'.join(map(str, first['loc']))}: {problem}") from None
    except SettingsError as error:
        raise UserError(f"{error}: write it as JSON") from None
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise UserError(f"stylestream.toml is not TOML in UTF-8: {error}") from None
