import pytest
from hypothesis import given
from hypothesis import strategies as st

from memory_tiered.text.cleaning import clean, shorten
from memory_tiered.text.redact import MARKER, distinctive_secrets, redact, secret_in, without
from tests.support.secrets import is_left_in, secrets_in_text

# Joined here, so that secret scanners do not take this file for a leak.
BODY = "q7Zr" + "T2mXw9LbV4nKc8HdY3pF6sJg1AeU5oRi"
PREFIXES = "sk-ant-api03- sk-proj- sk- sk_live_ ghp_ github_pat_ glpat- hf_ npm_ xoxb-12345- AIza ya29. 123456789:AA"
TOKENS = [
    *(prefix + BODY for prefix in PREFIXES.split()),
    "AKIA" + "Q7ZRT2MXW9LBV4NK",
    f"eyJhbGciOiJI.eyJ{BODY}.{BODY}",
]


@pytest.mark.parametrize("token", TOKENS)
@pytest.mark.parametrize("frame", ["{}", "use {} for now.", "令牌是{}，别泄露", '{{"value": "{}"}}', "ключ:{}"])
def test_a_token_goes_whole(token, frame):
    assert BODY[-12:] not in redact(frame.format(token))
    assert token[-10:] not in redact(frame.format(token))


@pytest.mark.parametrize(
    ("frame", "secret"),
    [
        ("DB_PASSWORD={}", "hunter"),
        ("export PGPASSWORD='{}'", "correct horse"),
        ('password = "{}"', "swordfish"),
        ('{{\\"password\\": \\"{}\\"}}', "s3cr3t-Value"),
        ("password: {}", "letmeinplease"),
        ("The database password is {}.", "Tr0ub4dor&3"),
        ("the password for the staging db is {} and it rotates", "hunter2"),
        ("my password is {}", "correct-horse-battery-staple"),
        ('the password is "{}"', "swordfish"),
        ("log in with password {}", "$uperS3cret"),
        ("数据库密码是{}，不要告诉别人", "Abc@12345"),
        ("密码：{}", "88886666"),
        ("пароль от базы: {}", "Qwerty123"),
        ("пароль — {}", "zima2026!"),
        ("postgres://app:{}@db.internal:5432/app", "p@ssw0rd"),
        ("redis://:{}@cache", "onlyletters"),
        ("Authorization: Bearer {}", BODY),
        ("Authorization: Basic {}", "dXNlcjpwYXNzd29yZA=="),
        ("curl -s -u admin:{} https://example.com", "opensesame"),
        ("mysql -u root -p{} shop", "rootpw99"),
        ("aws_secret_access_key = {}", "wJal/K7MD+bPxRfiCY9aQ2LmZx81Tn4VcB6dEs0u"),
        ("app_secret: {}", "kQzRtMxWlBvNkCHdYpFsJgAeUoRiqZrT"),
        ("X-Api-Key: {}", "0f3a9c7d1e5b48a2"),
        ("STRIPE_KEY={}", "qzKxvbWtjmrp"),
        ("the API key is {}", "0f3a9c7d1e5b48a2b6c4"),
        ("https://hooks.slack.com/services/{}", "T0000/B0000/" + BODY),
        ("Cookie: {}", "session=" + BODY),
        ("acme_{}", BODY),
        ("https://{}@github.com/acme/api", "0f3a9c7d1e5b48a2b6c4d8e0"),
        ('{{"auth": "{}"}}', BODY),
        ("токен бота {}", "0f3a9c7d1e5b48a2b6c4"),
        ("вот ключ API: {}", "0f3a9c7d1e5b48a2b6c4"),
        ("the password is {}", "correcthorsebattery"),
        ("пароль: {}", "Снежинка2026"),
        *(
            (frame, "Kite42plum")
            for frame in [
                "<password>{}</password>",
                "| password | {} |",
                "Password:\n{}",
                "- name: DB_PASSWORD\n  value: {}",
                'os.environ["DB_PASSWORD"] = "{}"',
                'setPassword("{}")',
                'auth=("admin", "{}")',
                "CREATE USER app IDENTIFIED BY '{}'",
                "pwd={}",
                "the wifi pass is {}",
                "{} is the password",
                "creds are admin:{}",
                "echo {} | sudo -S ls",
                "sqlcmd -U sa -P {}",
                "keytool -storepass {}",
                "密码改成了{}",
                "пароль от базы {}",
                "зайди с паролем {}",
            ]
        ),
    ],
)
def test_a_secret_is_known_by_what_stands_round_it(frame, secret):
    assert redact(frame.format(secret)) == frame.format(MARKER)


@pytest.mark.parametrize(
    "text",
    [
        "never log the password",
        "The password is stored in 1Password.",
        "The password is required for sudo",
        "the password is case-sensitive",
        "password: str",
        "password = os.environ['DB_PASSWORD']",
        "DB_PASSWORD=${DB_PASSWORD}",
        "api_key=<your-key>",
        "token = get_token()",
        "token: expired yesterday",
        "max_tokens: 4096",
        "飞书Token每分钟限500次",
        "密码使用bcrypt加密",
        "commit 3bfd3d06ca1839f619f1ccb85a4524d1aaee6299",
        "id 11111111-1111-4111-8111-111111111111",
        "git@github.com:acme/api.git and https://example.com:8443/a@b",
        "task-list-of-things-to-do-before-2026",
        "Use Bearer authentication",
        "api_key_env: OPENAI_API_KEY",
        "test_HandleOAuth2CallbackWithExpiredSession",
        "pwd: /home/user2/project",
        "the first pass is stage2",
        "| password | varchar(255) |",
        "<Key>uploads/3bfd3d06ca1839f619f1ccb85a4524d1.png</Key>",
        "пароль хешируется через argon2id",
        "fixed the token refresh in commit 3bfd3d06ca1839f619f1ccb85a4524d1aaee6299",
        "Original token count: 62\nOutput:\n3bfd3d06ca1839f619f1ccb85a4524d1aaee6299",
        'auth: {"headRefOid":"3bfd3d06ca1839f619f1ccb85a4524d1aaee6299"}',
        "IDEMPOTENCY_KEY=3f2b8c1e-9d4a-4e7b-a6c5-0b1d2e3f4a59",
        "ssh key SHA256:nThbg6kXUpJWGl7E1IGOCspRomTxdCARLviKw6E5SY8",
        "the password is verified by PBKDF2WithHmacSHA256",
        "password = getPasswordFromKMSv2()",
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert redact(text) == text
    assert secret_in(text) is None


def test_a_random_secret_goes_from_any_syntax_and_from_its_echo():
    left = [
        text
        for secret, text in secrets_in_text(seed=3, count=2000)
        if is_left_in(secret, redact(text) + without(distinctive_secrets(text), f"I will use {secret} for that."))
    ]
    assert left == []


@pytest.mark.parametrize("line_end", ["\n", "\\n", "\\\\n", " "])
@pytest.mark.parametrize("end", ["-----END RSA PRIVATE KEY-----", ""])
def test_a_private_key_goes_however_it_was_pasted(line_end, end):
    key = line_end.join(["-----BEGIN RSA " + "PRIVATE KEY-----", BODY, BODY, "Zq9w==", end])
    redacted = redact(f"Here: {key} Thanks.")
    assert BODY not in redacted
    assert "Zq9w" not in redacted
    assert redacted.endswith("Thanks.")


def test_the_secret_half_of_a_cloud_key_goes_with_its_id():
    assert redact(f"{TOKENS[-2]} / {BODY}/+Zq") == f"{MARKER} / {MARKER}"


def test_a_secret_split_by_terminal_codes_or_cut_short_is_still_found():
    assert BODY[:8] not in shorten(clean(f"token ghp_{BODY[:10]}\x1b[0m{BODY[10:]}"), 20)


@pytest.mark.parametrize(
    "unit",
    [
        "-----BEGIN " + "PRIVATE KEY-----\\n",
        "password=",
        "password is ",
        "eyJ",
        "://a:",
        "sk-",
        "curl ",
        "token:'",
        "echo ",
    ],
)
def test_hostile_repetition_ends(unit):
    # A pattern that backtracks would not finish on this.
    assert redact(unit * 20_000)


@given(st.lists(st.sampled_from(["password", "=", ": ", " is ", '"', "token", BODY, "ghp_", "\n", "密码", MARKER])))
def test_what_was_redacted_holds_no_secret(pieces):
    assert secret_in(redact("".join(pieces))) is None
