import pytest
from hypothesis import given
from hypothesis import strategies as st

from memory.diary.masking import mask_secrets

TAIL = "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        (f"try ghp_{TAIL} now", "try [secret] now"),
        (f"key是sk-proj-{TAIL}别外传", "key是[secret]别外传"),
        ("AKIA" + "ABCDEFGH12345678", "[secret]"),
        (f"https://hooks.slack.com/services/T0/B0/{TAIL}", "[secret]"),
        ("postgres://app:s3cret@db/prod", "postgres://app:[secret]@db/prod"),
        (f"Authorization: Bearer {TAIL}", "Authorization: Bearer [secret]"),
        ("DB_PASSWORD=letmein", "DB_PASSWORD=[secret]"),
        ("the wifi password is hunter22", "the wifi password is [secret]"),
        ("数据库密码：Abc12345", "数据库密码：[secret]"),
        (f"-----BEGIN RSA PRIVATE KEY-----\n{TAIL}\n-----END RSA PRIVATE KEY----- ok", "[secret] ok"),
    ],
)
def test_credentials_are_masked(text, masked):
    assert mask_secrets(text) == masked


@pytest.mark.parametrize(
    "text",
    [
        "the token is short-lived",
        "session token: 30min",
        "password: required for admins",
        "we use sk-learn-compatible-estimators-only",
        "commit 9fceb02d0ae598e95dc970b74767f19372d61af8",
        "set API_KEY=$FROM_VAULT",
    ],
)
def test_talk_about_credentials_is_kept(text):
    assert mask_secrets(text) == text


@given(st.text())
def test_any_text_becomes_storable(text):
    assert b"\x00" not in mask_secrets(text + "\x00\udc80").encode()
