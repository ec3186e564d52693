"""A broker set up like a managed cluster: TLS, three kinds of login that expire, and ACLs."""

import asyncio
import base64
import json
import subprocess
import time

from aiokafka.protocol.admin import CreateAclsRequest

from tools.broker import HOST, free_port

PASSWORD = "correct-horse-battery"
LOGIN_SECONDS = 2
#: The numbers of Kafka's protocol.
RESOURCES = {"topic": 2, "group": 3, "transactional-id": 5}
OPERATIONS = {"Read": 3, "Write": 4, "Create": 5, "Delete": 6, "Describe": 8, "DescribeConfigs": 10}
LITERAL, PREFIXED, ALLOW = 3, 4, 3


class SecureCluster:
    """Every login is the user `news`. The plain listener is the administrator's."""

    def __init__(self, make_broker, folder, dead_end):
        """The listener at `misleading` advertises the address `dead_end`."""
        self.folder = folder
        self._make_certificates()
        port = free_port()
        self.mutual_tls, self.sasl, self.misleading = (f"{HOST}:{free_port()}" for _ in range(3))
        listeners = [f"SSL://{self.mutual_tls}", f"SASL_SSL://{self.sasl}"]
        module = "org.apache.kafka.common.security"
        properties = {
            "listener.security.protocol.map": (
                "PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,SSL:SSL,SASL_SSL:SASL_SSL,LOST:PLAINTEXT"
            ),
            "advertised.listeners": ",".join(
                [f"PLAINTEXT://{HOST}:{port}", *listeners, f"LOST://{dead_end}"]
            ),
            "authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
            "super.users": "User:ANONYMOUS",
            "auto.create.topics.enable": "true",
            "ssl.keystore.type": "PEM",
            "ssl.keystore.location": folder / "broker.pem",
            "ssl.truststore.type": "PEM",
            "ssl.truststore.location": folder / "ca.crt",
            "ssl.principal.mapping.rules": "RULE:^CN=(.*)$/$1/",
            "listener.name.ssl.ssl.client.auth": "required",
            "sasl.enabled.mechanisms": "PLAIN,SCRAM-SHA-256,SCRAM-SHA-512,OAUTHBEARER",
            "connections.max.reauth.ms": LOGIN_SECONDS * 1000,
        }
        logins = {
            "plain": f'plain.PlainLoginModule required user_news="{PASSWORD}"',
            "scram-sha-256": "scram.ScramLoginModule required",
            "scram-sha-512": "scram.ScramLoginModule required",
            "oauthbearer": (
                'oauthbearer.OAuthBearerLoginModule required unsecuredLoginStringClaim_sub="broker"'
            ),
        }
        for name, login in logins.items():
            properties[f"listener.name.sasl_ssl.{name}.sasl.jaas.config"] = f"{module}.{login};"
        self.broker = make_broker(
            properties=properties,
            port=port,
            listeners=[*listeners, f"LOST://{self.misleading}"],
            format_options=[
                f"--add-scram=SCRAM-SHA-{bits}=[name=news,password={PASSWORD}]"
                for bits in (256, 512)
            ],
        )

    def with_certificate(self, **changes):
        return {
            "bootstrap_servers": self.mutual_tls,
            "security_protocol": "SSL",
            "ssl_ca_file": str(self.folder / "ca.crt"),
            "ssl_cert_file": str(self.folder / "news.crt"),
            "ssl_key_file": str(self.folder / "news.key"),
            "ssl_key_password": PASSWORD,
        } | changes

    def with_login(self, mechanism, **changes):
        return {
            "bootstrap_servers": self.sasl,
            "security_protocol": "SASL_SSL",
            "ssl_ca_file": str(self.folder / "ca.crt"),
            "sasl_mechanism": mechanism,
            "sasl_username": "news",
            "sasl_password": PASSWORD,
        } | changes

    def _make_certificates(self):
        def issue(name, *options):
            key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-keyout", f"{name}.key"]
            command = ["openssl", "req", "-x509", *key, "-subj", f"/CN={name}", *options]
            subprocess.run(
                [*command, "-out", f"{name}.crt"], cwd=self.folder, check=True, capture_output=True
            )

        signed = ["-CA", "ca.crt", "-CAkey", "ca.key", "-addext", "basicConstraints=CA:FALSE"]
        issue("ca", "-noenc", "-addext", "keyUsage=critical,keyCertSign")
        issue("broker", "-noenc", *signed, "-addext", f"subjectAltName=IP:{HOST}")
        issue("news", "-passout", f"pass:{PASSWORD}", *signed)
        parts = [(self.folder / name).read_text() for name in ("broker.key", "broker.crt")]
        (self.folder / "broker.pem").write_text("".join(parts))


def allow(site, rules):
    """Grant `news` each (operation, kind of resource, name). A name that ends in * is a prefix."""

    async def create(admin):
        for operation, kind, name in rules:
            pattern = PREFIXED if name.endswith("*") else LITERAL
            resource = RESOURCES[kind], name.removesuffix("*"), pattern
            request = CreateAclsRequest(*resource, "User:news", "*", OPERATIONS[operation], ALLOW)
            response = await admin._send_request(request)
            assert response.creation_responses[0][0] == 0, response
        await asyncio.sleep(0.2)  # The broker hears of them from the controller.

    site.ask(create)


def token(seconds=LOGIN_SECONDS):
    """An unsigned JWT, which Kafka's built-in validator takes."""
    claims = {"sub": "news", "iat": time.time() - 60, "exp": time.time() + seconds}
    parts = [json.dumps(part).encode() for part in ({"alg": "none"}, claims)]
    return ".".join([*(base64.urlsafe_b64encode(part).decode().rstrip("=") for part in parts), ""])
