"""A profile as the page's controls show it."""

from typing import Any

from bridge.config import ModeName, Profile
from bridge.ranking import DEFAULT_WEIGHTS
from bridge.ranking.blend import weights_for


def controls(profile: Profile, usual_mode: ModeName) -> dict[str, Any]:
    weights = {name: weights_for(name, profile.weights, "deep") for name in DEFAULT_WEIGHTS}
    return {
        "mode": profile.mode or usual_mode,
        "window": profile.window,
        "widen": profile.widen,
        "weights": weights,
        "fields": {"title": profile.title, "body": profile.body},
        "template": profile.template,
    }
