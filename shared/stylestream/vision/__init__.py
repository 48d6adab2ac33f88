"""Finding people and describing their outfits."""

from stylestream import telemetry

telemetry.switch_off()
