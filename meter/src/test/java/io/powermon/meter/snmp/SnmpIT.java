package io.powermon.meter.snmp;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.powermon.meter.Rack;
import io.powermon.meter.cli.Run;
import io.powermon.meter.device.Cause;
import io.powermon.meter.device.MeterFault;
import io.powermon.meter.device.Sample;
import io.powermon.meter.poll.Probe;
import io.powermon.meter.redfish.Limits;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** PDUs, played by Net-SNMP's agent. */
@Tag("api")
class SnmpIT {
    private static final String APC = "318.1.1.26.4.3.1.5.1=150";

    private static final String LOADS = "3808.1.1.3.2.3.1.1";
    /** One phase of 1000 W, which feeds two banks. */
    private static final String BANKED = LOADS + ".5.1=0 " + LOADS + ".5.2=1 " + LOADS + ".5.3=2 " + LOADS
            + ".7.1=1000 " + LOADS + ".7.2=600 " + LOADS + ".7.3=400";

    private static final String FEEDS = "1718.3.2.2.1";
    private static final String[] ONLY_V1 = {
        "com2sec old 127.0.0.1 old-racks",
        "group old v1 old",
        "view all included .1",
        "access old \"\" v1 noauth exact all none none"
    };

    @RegisterExtension
    final Rack rack = new Rack();

    private Snmpd agent;

    @BeforeEach
    void writeSecret() {
        rack.write("allowedNetworks", "127.0.0.1/32");
        rack.write("community", "racks\n");
    }

    @AfterEach
    void stop() {
        agent.close();
    }

    /** Takes values such as {@code 318.1.0=5}, below the enterprises' OID and parted by spaces */
    private void serve(String values, String... more) throws IOException {
        agent = new Snmpd(
                rack.folder,
                Stream.concat(
                                Stream.of(values.split(" +", -1))
                                        .map(value -> "override .1.3.6.1.4.1."
                                                + value.replace(
                                                        "=", value.contains("\"") ? " octet_str " : " integer ")),
                                Stream.of(more))
                        .toList());
    }

    @Test
    void aCaptureReplaysToTheSameFiguresAndHasNoKeyAddressOrName() throws IOException {
        serve(FEEDS + ".12.1.1=200 " + FEEDS + ".12.1.2=78 " + FEEDS + ".12.1.3=-1 " + FEEDS + ".3.1.1=\"acme-4711\" "
                + FEEDS + ".3.1.3=\"acme_Neutral\" 1718.3.2.1.1.6.1=\"SN88221\"");
        JsonNode read =
                Run.read(rack.folder, "--output json --snmp " + agent.address()).json();

        Path capture = Run.capture(rack.folder, "--snmp " + agent.address());
        agent.close();

        assertThat(read.get("watts").asInt()).isEqualTo(278);
        assertThat(Run.replay(capture).json()).isEqualTo(read);
        assertThat(capture).content().doesNotContain("racks", "127.0.0.1", "acme", "SN88221");
    }

    @Test
    void anotherColumnOfRaritansTableAddsOnlyItsActivePower() throws IOException, MeterFault {
        String signed = "13742.6.5.2.3.1.6";
        serve(signed + ".1.1.4=230 " + signed + ".1.1.5=440 " + signed + ".1.1.6=460 13742.6.3.3.4.1.7.1.1.5=0");

        assertThat(rack.read(probe(null, "1.3.6.1.4.1." + signed, 1)).watts()).isEqualTo(440);
    }

    private Probe probe(String profile, String oid, double scale) throws MeterFault {
        return rack.devices.snmp(agent.address(), SnmpTarget.of(profile, oid, scale));
    }

    private Probe detecting() throws MeterFault {
        return probe(null, null, 1);
    }

    private Probe impatient() throws MeterFault {
        Duration brief = Duration.ofSeconds(1);
        return rack.devices(new Limits(brief, brief, brief)).snmp(agent.address(), new SnmpTarget.Detect());
    }

    private void user(String auth, String priv) {
        rack.write("community", "");
        rack.write("username", "meter");
        rack.write("authProtocol", auth);
        rack.write("authPassword", "signing-key");
        rack.write("privProtocol", priv);
        rack.write("privPassword", priv.isEmpty() ? "" : "hiding-key");
    }

    @ParameterizedTest
    @CsvSource({
        "Apc, 318.1.1.26.4.3.1.5.1=150 318.1.1.26.4.3.1.5.2=50 318.1.1.26.4.3.1.6.1=999 318.1.1.26.4.3.1.9.1=70 318.1.1.12.1.16.0=7, 2000, 7",
        "ApcLegacy, 318.1.1.12.1.15.0=-1 318.1.1.12.1.16.0=880, 880,",
        "Raritan, 13742.6.5.2.3.1.4.1.1.4=230 13742.6.5.2.3.1.4.1.1.5=12345 13742.6.3.3.4.1.7.1.1.5=1 13742.6.5.2.3.1.4.1.2.5=100 13742.6.3.3.4.1.7.1.2.5=0 13742.6.5.2.3.1.4.1.1.8=9000 13742.6.3.3.4.1.7.1.1.8=0, 1334.5, 9",
        "Eaton, 534.6.6.7.3.5.1.4.0.1=3100 534.6.6.7.3.5.1.5.0.1=2500, 3100, 2.5",
        "Sentry4, 1718.4.1.3.3.1.3.1.1=900 1718.4.1.3.3.1.3.2.1=0 1718.4.1.3.3.1.10.1.1=30, 900, 3",
        "Sentry3, 1718.3.2.2.1.12.1.1=100 1718.3.2.2.1.12.1.2=200 1718.3.2.2.1.12.1.3=300 1718.3.2.2.1.16.1.1=-1, 600,",
        "Geist, 21239.5.2.3.1.1.9.1=0 21239.5.2.3.1.1.12.1=4000, 0, 4",
        "Liebert, 476.1.42.3.8.30.20.1.65.1.1=2750 476.1.42.3.8.30.20.1.50.1.1=15, 2750, 1.5",
        "ApcCpdu, 318.1.1.32.2.4.1.4.1=410 318.1.1.32.2.4.1.4.2=90 318.1.1.32.2.4.1.5.1=470, 500,",
        "CyberPower, " + BANKED + " " + LOADS + ".10.1=55 " + LOADS + ".10.2=35 " + LOADS + ".10.3=20, 1000, 5.5",
        "Enlogic, 38446.1.2.4.1.4.1=2300 38446.1.2.4.1.5.1=2400, 2300,",
        "HpeG2, 232.165.11.2.1.1.4.1=700 232.165.11.2.1.1.5.1=660, 660,",
        "Panduit, 19536.10.1.2.1.1.4.1=3300 19536.10.1.2.1.1.5.1=3150, 3150,"
    })
    void eachVendorsProfileIsDetectedAndScaled(String profile, String values, double watts, Double kilowattHours)
            throws Exception {
        serve(values);
        for (Probe probe : List.of(detecting(), probe(profile, null, 1))) {
            Sample sample = rack.read(probe);
            assertThat(sample.watts()).isEqualTo(watts);
            assertThat(sample.kilowattHours()).isEqualTo(kilowattHours);
            assertThat(sample.choice()).contains("profile " + profile + " ");
        }
        String column = Profiles.named(profile).power().column().toDottedString();
        assertThat(rack.read(probe(null, column, 1)).watts()).as("by its OID").isEqualTo(watts);
    }

    @Test
    void anOidInAKnownTableNeverAddsAPhaseToItsBanks() throws Exception {
        serve(BANKED + " " + LOADS + ".2.1=50 " + LOADS + ".2.2=30 " + LOADS + ".2.3=20");
        String table = "1.3.6.1.4.1." + LOADS;
        assertThat(rack.read(probe(null, table + ".7", 0.1)))
                .extracting("watts", "units")
                .containsExactly(100.0, 1);
        assertThat(rack.read(probe(null, table + ".2", 23)).watts())
                .as("from amps")
                .isEqualTo(1150);
        assertThat(rack.read(probe(null, table + ".7.2", 1)).watts())
                .as("one bank")
                .isEqualTo(600);
    }

    @Test
    void rowsThatMayBeBanksHaveNoSum() throws Exception {
        serve(LOADS + ".7.1=300 " + LOADS + ".7.2=300");
        assertThat(rack.fails(detecting(), Cause.NotFound)).contains(LOADS + ".5,");
        rack.fails(probe(null, "1.3.6.1.4.1." + LOADS + ".7", 1), Cause.NotFound);
    }

    @Test
    void anOidOfOneInletTakesOnlyItsPowerSensor() throws Exception {
        String values = "13742.6.5.2.3.1.4";
        serve(values + ".1.1.4=230 " + values + ".1.1.5=4005 " + values + ".1.2.5=70 13742.6.3.3.4.1.7.1.1.5=1");
        String inlet = "1.3.6.1.4.1." + values + ".1.1";
        for (Probe probe : List.of(probe(null, inlet, 1), probe(null, inlet + ".5", 1), probe(null, inlet, 0.1))) {
            assertThat(rack.read(probe).watts()).isEqualTo(400.5);
        }
        rack.fails(probe(null, inlet + ".4", 1), Cause.NotFound);
    }

    @Test
    void aNeutralIsLeftOutButAFeedWithNoReadingIsNot() throws Exception {
        serve(FEEDS + ".12.1.1=500 " + FEEDS + ".12.1.2=250 " + FEEDS + ".12.1.3=-1 " + FEEDS + ".3.1.3=\"A_Neutral\" "
                + FEEDS + ".12.2.1=80 " + FEEDS + ".12.2.2=-1 " + FEEDS + ".3.2.2=\"B_Infeed\"");
        assertThat(rack.read(probe(null, "1.3.6.1.4.1." + FEEDS + ".12.1", 1)))
                .extracting("watts", "units")
                .containsExactly(750.0, 2);
        rack.fails(detecting(), Cause.NoReading);
    }

    @Test
    void misbehaviourMinusOneIsNoPowerAndTheFigureFromAmpsIsAnEstimate() throws Exception {
        serve("318.1.1.26.4.3.1.5.1=-1 318.1.1.12.1.15.0=208 318.1.1.12.1.16.0=416");
        assertThat(rack.fails(detecting(), Cause.NoReading)).contains("416 W is an estimate");
        rack.fails(probe("apc", null, 1), Cause.NoReading);
        assertThat(rack.read(probe("ApcLegacy", null, 1)))
                .matches(sample -> sample.watts() == 416 && sample.source().contains("estimate"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "318.1.1.26.4.3.1.5.1=150 318.1.1.26.4.3.1.5.2=-1 318.1.1.12.1.16.0=1500",
                "13742.6.5.2.3.1.4.1.1.5=500",
                "13742.6.5.2.3.1.4.1.1.5=0 13742.6.3.3.4.1.7.1.1.5=0 13742.6.5.2.3.1.3.1.1.5=-1"
            })
    void aRowWithNoReadingLeavesNoSum(String values) throws Exception {
        serve(values);
        rack.fails(detecting(), Cause.NoReading);
    }

    @Test
    void aPlaceholderIsNotHiddenInAChainsSum() throws Exception {
        serve("534.6.6.7.3.5.1.4.0.1=400 534.6.6.7.3.5.1.4.1.1=65535");
        assertThat(rack.fails(detecting(), Cause.Implausible)).startsWith("65535 W");
        rack.fails(probe(null, "1.3.6.1.4.1.534.6.6.7.3.5.1.4", 1), Cause.Implausible);
    }

    @Test
    void aRowThatDropsOutLowersTheCountOfUnits() throws Exception {
        String column = "534.6.6.7.3.5.1.4";
        serve(column + ".0.1=400 " + column + ".1.1=300");
        List<Probe> probes = List.of(detecting(), probe("Eaton", null, 1), probe(null, "1.3.6.1.4.1." + column, 1));
        for (Probe probe : probes) {
            assertThat(rack.read(probe)).extracting("watts", "units").containsExactly(700.0, 2);
        }

        agent.close();
        agent = new Snmpd(
                rack.folder, agent.address(), List.of("override .1.3.6.1.4.1." + column + ".0.1 integer 400"));
        for (Probe probe : probes) {
            assertThat(rack.read(probe).units()).isOne();
        }
    }

    @Test
    void aCustomOidIsAValueOrAColumnWithAScale() throws Exception {
        String rows = IntStream.rangeClosed(1, 600)
                .mapToObj(row -> "32473.9." + row + "=1")
                .collect(joining(" "));
        serve("32473.1.1=15 32473.1.2=\"2.5\" 32473.2.0=\"n/a\" " + rows);
        String base = "1.3.6.1.4.1.32473.";

        assertThat(Run.read(
                                rack.folder,
                                "--snmp " + agent.address() + " --output json --scale 0.1 --oid ." + base + "1.1")
                        .json()
                        .get("watts")
                        .asDouble())
                .isEqualTo(1.5);
        assertThat(rack.read(probe(null, base + "1", 100)).watts()).isEqualTo(1750);
        rack.fails(probe(null, base + "1", 1e6), Cause.Implausible);
        rack.fails(probe(null, base + "2.0", 1), Cause.NoReading);
        rack.fails(probe(null, base + "3", 1), Cause.NotFound);
        assertThat(rack.fails(probe(null, base + "9", 1), Cause.BadReply)).contains("over 512 rows");
        rack.fails(detecting(), Cause.NotFound);
    }

    @ParameterizedTest
    @CsvSource({
        "SHA-256, AES",
        "SHA, AES",
        "MD5, DES",
        "SHA-224, AES-192",
        "SHA-384, ''",
        "SHA-512, AES-256",
        "SHA, AES-256"
    })
    void version3SignsAndEncrypts(String auth, String priv) throws Exception {
        serve(
                APC,
                "createUser meter " + auth + " signing-key " + (priv.isEmpty() ? "" : priv + " hiding-key"),
                "rouser meter " + (priv.isEmpty() ? "auth" : "priv"));
        user(auth, priv);
        Probe probe = detecting();
        assertThat(rack.read(probe).watts()).isEqualTo(1500);
        assertThat(rack.read(probe).watts()).isEqualTo(1500);
    }

    @ParameterizedTest
    @CsvSource({"username, nobody", "authPassword, mistyped-key", "authProtocol, SHA"})
    void aRefusedUserWaits(String key, String wrong) throws Exception {
        serve(APC, "createUser meter SHA-256 signing-key AES hiding-key", "rouser meter priv");
        user("SHA-256", "AES");
        rack.write(key, wrong);
        Probe probe = detecting();
        assertThat(rack.fails(probe, Cause.LoginRefused)).doesNotContain("-key");
        assertThat(probe.loginWait()).hasMinutes(15);
    }

    @Test
    void aWrongCommunityOrPrivacyKeyIsNamedAsACauseOfSilence() throws Exception {
        serve(APC, "createUser meter SHA-256 signing-key AES hiding-key", "rouser meter priv");
        rack.write("community", "mistyped");
        assertThat(rack.fails(impatient(), Cause.Timeout)).contains("community").doesNotContain("mistyped");
        user("SHA-256", "");
        assertThat(rack.fails(detecting(), Cause.Forbidden)).contains("privPassword");
        rack.write("privPassword", "mistyped-key");
        assertThat(rack.fails(impatient(), Cause.Timeout)).contains("privPassword");
    }

    @Test
    void aPduThatIgnoresV2cIsReadByV1UntilAPollFails() throws Exception {
        // Its last object ends a walk, and it lacks one that the profile asks for.
        serve("318.1.1.12.1.16.0=730", ONLY_V1);
        rack.write("community", "old-racks");
        Probe probe = impatient();
        assertThat(rack.read(probe).watts()).isEqualTo(730);
        long ignored = agent.received("SNMPv2c");
        assertThat(rack.read(probe).watts()).isEqualTo(730);
        assertThat(agent.received("SNMPv2c")).isPositive().isEqualTo(ignored);

        agent.close();
        agent = new Snmpd(rack.folder, agent.address(), List.of("override .1.3.6.1.4.1.32473.1.0 integer 1"));
        rack.write("community", "racks");
        rack.fails(probe, Cause.NotFound);
        assertThat(agent.received("SNMPv2c")).isZero();
        rack.fails(probe, Cause.NotFound);
        assertThat(agent.received("SNMPv2c")).isPositive();
    }

    @Test
    void noVersionWalksWithGetbulk() throws Exception {
        serve(
                APC + " 318.1.1.26.4.3.1.5.2=20",
                "createUser meter SHA-256 signing-key AES hiding-key",
                "rouser meter priv");
        assertThat(rack.read(detecting()).watts()).isEqualTo(1700);
        user("SHA-256", "AES");
        assertThat(rack.read(detecting()).watts()).isEqualTo(1700);
        assertThat(agent.received("GETBULK")).isZero();
        assertThat(agent.received("GETNEXT")).isPositive();
    }

    @Test
    void aUserThatGetsNoAnswerNeverFallsBackToACommunity() throws Exception {
        serve(APC, "createUser meter SHA-256 signing-key AES other-key", "rouser meter priv");
        user("SHA-256", "AES");
        rack.fails(impatient(), Cause.Timeout);
        assertThat(agent.received("SNMPv1") + agent.received("SNMPv2c")).isZero();
    }

    @Test
    void aCommunityGoesOnlyWhereItsSecretAllows() throws Exception {
        serve(APC);
        rack.write("allowedNetworks", "127.0.0.1/32:161");
        rack.fails(detecting(), Cause.AddressNotAllowed);
    }
}
