package io.powermon.api;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.Status;
import io.fabric8.kubernetes.api.model.WatchEvent;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TolerantReadingTest {
    private final KubernetesSerialization json = TolerantReading.serialization();

    @Test
    void missingFieldsGetTheirDefaults() {
        assertThat(json.unmarshal("{\"spec\": {}}", PowerMonitor.class).getSpec())
                .isEqualTo(PowerMonitorSpec.DEFAULTS);
    }

    @Test
    void unknownFieldsAndEnumValuesAreSkipped() {
        NodePower power = json.unmarshal("""
                {"spec": {"later": 1, "settings": {"sources": {"ipmi": {"mode": "Redfish"}, "gpu": {}}}},
                 "status": {"watts": 354, "scope": "Gpu", "sources": [{"name": "nvml", "state": "Asleep"}]}}
                """, NodePower.class);

        assertThat(power.getSpec().settings()).isEqualTo(PowerMonitorSpec.DEFAULTS.settings());
        assertThat(power.getStatus().watts()).isEqualTo(354);
        assertThat(power.getStatus().scope()).isNull();
        assertThat(power.unreadableStatus()).isEmpty();
    }

    @Test
    void anUnreadableStatusLeavesTheRest() {
        NodePower power = json.unmarshal("""
                {"metadata": {"name": "n1"}, "spec": {"monitor": "all"}, "status": {"watts": 99999999999}}
                """, NodePower.class);

        assertThat(power.getMetadata().getName()).isEqualTo("n1");
        assertThat(power.getSpec().monitor()).isEqualTo("all");
        assertThat(power.getStatus()).isNull();
        assertThat(power.unreadableStatus()).get().asString().contains("99999999999");
        assertThat(power.unreadableSpec()).isEmpty();
    }

    @Test
    void aSelectorWithAnUnknownOperatorIsNotSkipped() {
        PowerMonitor monitor = json.unmarshal("""
                {"spec": {"selector": {"matchExpressions": [{"key": "cores", "operator": "Gt", "values": ["8"]}]}}}
                """, PowerMonitor.class);

        assertThat(monitor.unreadableSpec()).get().asString().contains("unknown to this version");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            "formatVersion": 4, "laterPeriods": []               | format version 4
            "periods": [{"sequence": 1, "gpuJoules": 7}]         | gpuJoules
            "periods": [{"sequence": 1, "scope": "Gpu"}]         | Gpu
            "detailedPeriods": [{"period": {"sequence": 1}, "fans": 1}]          | fans
            "detailedPeriods": [{"period": {"sequence": 1}, "gpu": {"fans": 1}}] | fans
            "formatVersion": 3, "periods": [{"sequence": 1}]     | sequence
            "formatVersion": 3, "periods": [{"monitor": "all"}]  | outdated CRD
            "periods": [{"monitor": "all"}]                      | outdated CRD
            """)
    void nothingOfAnEnergyRecordIsSkipped(String fields, String cause) {
        EnergyRecord record = json.unmarshal("{\"spec\": {\"epoch\": \"e\", " + fields + "}}", EnergyRecord.class);

        assertThat(record.getSpec()).isNull();
        assertThat(record.unreadableSpec()).get().asString().contains(cause);
    }

    private EnergyRecordSpec recordOf(String fields) {
        return json.unmarshal("{\"spec\": {\"epoch\": \"e\", " + fields + "}}", EnergyRecord.class)
                .getSpec();
    }

    @Test
    void aRecordInFormat1IsConverted() {
        assertThat(recordOf("""
                "periods": [{"sequence": 7, "gpus": true, "system": {"activeJoules": 5}}]""")).isNotNull().isEqualTo(recordOf("""
                "formatVersion": 3, "periods": [{"sequenceNumber": 7, "gpus": true, "system": {"activeJoules": 5}}]"""));
    }

    @Test
    void aRecordInFormat2IsConverted() {
        assertThat(recordOf("""
                "formatVersion": 2, "periods": [], "detailedPeriods": [
                  {"period": {"sequence": 6}},
                  {"period": {"sequence": 7, "unassigned": {"idleJoules": 9},
                              "pods": [{"uid": "a"}, {"uid": "b", "share": {"activeJoules": 50}}]},
                   "gpu": {"partial": true, "unassigned": {"idleJoules": 4},
                           "pods": [{"uid": "b", "joules": 30, "unusedJoules": 2, "estimated": true},
                                    {"uid": "stranger", "joules": 1}]}},
                  {"period": {"sequence": 8}, "gpu": {"unassigned": {}}}]""")).isNotNull().isEqualTo(recordOf("""
                "formatVersion": 3, "periods": [
                  {"sequenceNumber": 6},
                  {"sequenceNumber": 7, "gpuCoverage": "Partial", "unassigned": {"idleJoules": 9, "gpu": {"idleJoules": 4}},
                   "pods": [{"uid": "a"},
                            {"uid": "b", "share": {"activeJoules": 50,
                                                   "gpu": {"activeJoules": 30, "unusedJoules": 2, "estimated": true}}},
                            {"uid": "stranger", "share": {"gpu": {"activeJoules": 1}}}]},
                  {"sequenceNumber": 8, "gpuCoverage": "Complete"}]"""));
    }

    @Test
    void theEndOfAnExpiredWatchIsUnderstood() {
        WatchEvent event = json.unmarshal("""
                {"type": "ERROR", "object": {"kind": "Status", "apiVersion": "v1", "reason": "Expired", "code": 410}}
                """, WatchEvent.class);

        assertThat(event.getObject()).isInstanceOf(Status.class);
    }

    @Test
    void anUnreadableSpecIsNotTakenForAnEmptyOne() {
        PowerMonitor monitor = json.unmarshal("{\"spec\": {\"nodeSelector\": [\"a\"]}}", PowerMonitor.class);

        assertThat(monitor.getSpec()).isNull();
        assertThat(monitor.unreadableSpec()).isPresent();
    }
}
