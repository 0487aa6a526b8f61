package io.powermon.meter.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.powermon.e2e.hardware.redfish.SimulatedRedfish;
import io.powermon.meter.Rack;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReadDeviceCommandTest {
    @RegisterExtension
    final Rack rack = new Rack();

    private SimulatedRedfish bmc;

    @BeforeEach
    void start() throws IOException {
        bmc = rack.server(300);
    }

    private Run read(String options) {
        return Run.read(rack.folder, options.replace("BMC", bmc.address()));
    }

    @Test
    void itSaysWhichResourceItChoseAndWhy() {
        assertThat(read("--redfish BMC --session --uuid " + Rack.UUID)).isEqualTo(new Run(0, """
                300.0 W from /redfish/v1/Chassis/1/Power PowerControl
                Why:    the system links to this chassis; Power has an entry for the whole node
                System: /redfish/v1/Systems/1, confirmed by its UUID
                """, ""));
        assertThat(bmc.logins().opened()).isOne();
        assertThat(bmc.openSessions()).isZero();
        assertThat(read("--redfish BMC --output json").out())
                .startsWith(
                        "{\"watts\":300,\"state\":\"Working\",\"cause\":null,\"reason\":\"/redfish/v1/Chassis/1/Power");
    }

    @Test
    void withNoWattsItExitsWithOneAndAReason() throws IOException {
        bmc.setOn(false);
        Run off = read("--redfish BMC --output json");
        bmc.setPassword("changed");
        Run refused = read("--redfish BMC --output json");

        assertThat(List.of(off.status(), refused.status())).containsOnly(1);
        assertThat(off.json().get("watts").isNull()).isTrue();
        assertThat(off.json().get("state").asText()).isEqualTo("Off");
        assertThat(refused.json().get("cause").asText()).isEqualTo("LoginRefused");
        assertThat(refused.json().get("reason").asText()).contains("correct the Secret");
        assertThat(bmc.failedLogins()).isOne();
    }

    @ParameterizedTest
    @CsvSource({"--redfish BMC", "--redfish BMC --session"})
    void aRefusalSaysThatAPasswordsSpacesCount(String options) {
        rack.write("password", bmc.secret().get("password").strip() + " \n");
        assertThat(read(options).out()).contains("LoginRefused", "spaces count");
    }

    @ParameterizedTest
    @CsvSource({
        "'', either --redfish or --snmp",
        "--redfish BMC --snmp BMC, either --redfish or --snmp",
        "--redfish https://BMC, HOST or HOST:PORT",
        "--redfish BMC --output xml, --output",
        "--redfish BMC --path /etc/passwd, under /redfish/v1/",
        "--redfish BMC --uuid 7, --uuid",
        "--redfish BMC --scale 2, need --snmp",
        "--snmp BMC, SNMP needs community",
        "--snmp BMC --profile acme, one of [Apc",
        "--snmp BMC --profile acme, ] (see",
        "--snmp BMC --oid 1.3.6.1.4.1.3808.1.1.3.2.3.1.1, a whole table",
        "--snmp BMC --oid 1.3.6.1.4.1.318, a whole table",
        "--snmp BMC --oid 1.3.6.1.4.1.534.6.6.7.3.5.1.5.0.1, holds energy",
        "--snmp BMC --oid 1.3.6.1.4.1.13742.6.5.2.3.1.3, holds no power",
        "--snmp BMC --oid sysName.0, must be numeric",
        "--snmp BMC --oid 1.3.6.1.4.1.9 --scale NaN, scale must be above 0"
    })
    void aWrongCallExitsWithTwoAndOneLine(String options, String message) {
        Run run = read(options);
        assertThat(run.status()).isEqualTo(2);
        assertThat(run.err()).contains(message).hasLineCount(1);
        assertThat(bmc.connections()).isZero();
    }
}
