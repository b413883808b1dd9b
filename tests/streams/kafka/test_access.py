import asyncio

import pytest

from latticetag.streams import Settings
from latticetag.streams.kafka.clients import check_access
from latticetag.streams.kafka.errors import BrokerError, SettingsError
from tests.streams.harness.checker import Checker, until
from tests.streams.harness.cluster import Cluster
from tools.ports import free_port


def login(broker, /, **changes):
    user = {"sasl_username": broker.username, "sasl_password": broker.password}
    return {"broker": broker.sasl_address, "tls_ca": broker.certificates.ca_file, **user, **changes}


def check(**settings):
    asyncio.run(check_access(Settings.load(**settings)))


def test_every_client_works_through_tls_with_scram_and_logs_no_secret(secure_broker, app):
    with Cluster(app=app, **login(secure_broker)) as cluster:
        cluster.kafka = Checker(secure_broker.address, app)
        cluster.teach_model()
        worker = cluster.start(refit_after=0.5, log_level="debug")
        text = cluster.folder / "news.txt"
        text.write_text("the striker scored a goal\n")
        cluster.run("publish", "--channel", "one", text)
        assert cluster.kafka.wait_for("labels", 1)[0]["label"] == "sport"
        cluster.as_teacher(lambda teacher: teacher.publisher.forget("ex0"))
        until(lambda: worker.metric("refits_total", outcome="done"), "a refit")
        assert secure_broker.password not in worker.log

        refused = cluster.run("worker", status=1, sasl_password="not-the-password").stderr
        assert "login" in refused and "not-the-password" not in refused
        assert len(refused.splitlines()) == 1


@pytest.mark.parametrize("mechanism", ["plain", "SCRAM-SHA-256", "SCRAM-SHA-512"])
def test_each_mechanism_takes_the_right_password_only(secure_broker, mechanism):
    check(**login(secure_broker, sasl_mechanism=mechanism))
    with pytest.raises(BrokerError, match=r"login .* was refused"):
        check(**login(secure_broker, sasl_mechanism=mechanism, sasl_password="wrong"))


def test_a_client_certificate_is_sent(secure_broker):
    files = secure_broker.certificates
    trusting = {"broker": secure_broker.tls_address, "tls_ca": files.ca_file}
    check(**trusting, tls_cert=files.cert_file, tls_key=files.key_file)
    with pytest.raises(BrokerError, match="TLS_CERT"):
        check(**trusting)


def test_each_mismatch_names_its_setting(secure_broker):
    with pytest.raises(BrokerError, match=r"not trusted.*LATTICETAG_TLS_CA"):
        check(**login(secure_broker, tls_ca=None, tls=True))
    with pytest.raises(BrokerError, match="LATTICETAG_TLS"):
        check(broker=secure_broker.sasl_address)
    with pytest.raises(BrokerError, match="SASL_USERNAME"):
        check(**login(secure_broker, sasl_username=None, sasl_password=None))
    with pytest.raises(BrokerError, match="SASL_USERNAME"):
        check(**login(secure_broker, broker=secure_broker.address, tls_ca=None))


def test_an_absent_broker_is_named_unless_another_answers(broker):
    absent = f"127.0.0.1:{free_port()}"
    check(broker=f"{absent}, {broker}")
    with pytest.raises(BrokerError, match=f"{absent}: cannot connect"):
        check(broker=absent)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("broker", "kafka://host:9092"),
        ("broker", "host:99999"),
        ("app", "a b"),
        ("partitions", "0"),
    ],
)
def test_a_bad_setting_is_named(monkeypatch, name, value):
    monkeypatch.setenv(f"LATTICETAG_{name.upper()}", value)
    with pytest.raises(SettingsError, match=f"LATTICETAG_{name.upper()}"):
        Settings.load()
