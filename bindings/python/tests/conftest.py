import os

import pytest
from provider_mock import MockServer

# No SDK may find a real key, ask a metadata service for one, or report anything.
os.environ.update(
    dict.fromkeys(["OPENAI_API_KEY", "ANTHROPIC_API_KEY", "GOOGLE_API_KEY", "AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"], "dummy"),
    AWS_DEFAULT_REGION="us-east-1",
    AWS_EC2_METADATA_DISABLED="true",
    GOOGLE_GENAI_USE_VERTEXAI="false",
    NO_GCE_CHECK="true",
    NO_PROXY="127.0.0.1",
    OTEL_SDK_DISABLED="true",
)


@pytest.fixture(scope="session")
def mock():
    with MockServer() as server:
        yield server
