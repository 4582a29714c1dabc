from unittest.mock import Mock

import pytest
from huggingface_hub import errors

from hiernum import Encoder, HiernumError
from hiernum.sources import as_source


@pytest.mark.parametrize(
    ("kind", "status", "wrapped", "reason"),
    [
        (errors.GatedRepoError, 403, False, "it is gated.*hf auth login"),
        (errors.RepositoryNotFoundError, 401, False, "no such model, or it is private.*spelling"),
        (errors.RevisionNotFoundError, 404, False, "no such revision"),
        (errors.HfHubHTTPError, 403, True, "status 403.*HF_TOKEN"),
        (errors.HfHubHTTPError, 503, True, "status 503.*later"),
    ],
)
def test_the_hubs_reason_is_given(monkeypatch, zoo, kind, status, wrapped, reason):
    def refuse(*_, **__):
        error = kind(f"{status} Client Error.\n\nDetails", response=Mock(status_code=status, headers={}))
        if wrapped:
            raise errors.LocalEntryNotFoundError("Please check your connection") from error
        raise error

    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    monkeypatch.setattr("huggingface_hub.hf_hub_download", refuse)
    for load in (Encoder.from_pretrained, as_source, lambda name: Encoder.from_ontology(zoo, name)):
        with pytest.raises(HiernumError, match=f"owner/model.*{reason}"):
            load("owner/model")
