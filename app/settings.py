"""The server's settings, from `CHAFFWALL_*` variables. A site's own are in `chaffwall.services.access.sites`."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field, IPvAnyNetwork, SecretStr, ValidationError
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from chaffwall.errors import Refusal

_COMMAS = BeforeValidator(lambda value: value.replace(",", " ").split() if isinstance(value, str) else value)


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="CHAFFWALL_", env_ignore_empty=True, frozen=True)

    data_dir: Path = Field(Path("chaffwall-data"), description="Where the SQLite database lives.")
    database_url: SecretStr | None = Field(None, description="A PostgreSQL or SQLite URL to use instead.")
    admin_key: SecretStr | None = Field(None, min_length=32, description="An admin key for every site.")
    metrics_key: SecretStr | None = Field(None, min_length=32, description="A key that reads /metrics and no more.")
    trusted_proxies: Annotated[tuple[IPvAnyNetwork, ...], NoDecode, _COMMAS] = Field(
        (), description="The addresses or networks, with commas between, whose X-Forwarded-For and -Proto are believed."
    )
    log_level: Literal["debug", "info", "warning", "error"] = Field("info", description="The least that is logged.")
    access_log: bool = Field(False, description="Log a line for every request.")
    address_days: float = Field(30, ge=0, description="How long a submission keeps its IP and e-mail address.")
    dask_scheduler: str | None = Field(None, description="A Dask scheduler, such as tcp://HOST:8786, for heavy work.")
    rate_limit: int = Field(10_000, ge=1, description="Requests a second for one key, in each worker.")
    hourly_limit: int = Field(5_000_000, ge=1, description="Requests or batched records an hour, likewise.")
    queue_limit: int = Field(10_000, ge=1, description="Submissions that may wait in a worker before it answers 503.")
    job_slots: int = Field(2, ge=0, description="Jobs that this process runs at once; 0 leaves them to a worker.")
    job_lease_seconds: float = Field(60, gt=0, description="How long a silent worker keeps its job.")
    retrain_seconds: float = Field(900, gt=0, description="The least time between a site's scheduled retrainings.")
    scan_seconds: float = Field(900, gt=0, description="The least time between a site's scheduled graph scans.")
    ddf_consecutive_days: int = Field(7, ge=1, description="The days running on which one of DDF's seeds posts.")
    ddf_devices: int = Field(20, ge=1, description="The devices from which one of DDF's seeds posts in a month.")

    @property
    def url(self) -> str:
        if self.database_url:
            return self.database_url.get_secret_value()
        return f"sqlite:///{self.data_dir.expanduser().resolve() / 'chaffwall.db'}"


def load_settings() -> Settings:
    try:
        return Settings()
    except ValidationError as error:
        faults = (f"CHAFFWALL_{str(fault['loc'][0]).upper()}: {fault['msg']}" for fault in error.errors())
        raise Refusal("; ".join(faults)) from None
