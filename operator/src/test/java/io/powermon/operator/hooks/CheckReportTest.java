package io.powermon.operator.hooks;

import static org.assertj.core.api.Assertions.assertThat;

import io.powermon.operator.controller.findings.model.Finding;
import io.powermon.operator.controller.findings.model.Finding.Kind;
import io.powermon.operator.controller.findings.model.Finding.Topic;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class CheckReportTest {
    private static final List<Finding> FINDINGS = List.of(
            new Finding("", Topic.READINGS, "Unmeasured", Kind.NODE, List.of("a", "b", "c", "d"), "reset\n\u001bit"),
            new Finding("", Topic.READINGS, "Off", Kind.NODE, List.of("e"), "it is powered off"),
            new Finding("", Topic.BUDGETS, "MissingReadings", Kind.GROUP, List.of("racks/r1"), "mend them"));

    @Test
    void findingsComeUnderTheirTopicsAndIntoTheVerdict() {
        assertThat(CheckReport.of(FINDINGS, Optional.empty())).isEqualTo("""
                Nodes without a whole-node reading
                  Unmeasured, 4 nodes: a, b, c and 1 more
                    reset  it

                  Off, 1 node: e
                    it is powered off

                Budgets that cannot be judged
                  MissingReadings, 1 group: racks/r1
                    mend them

                PASSED WITH 3 FINDINGS: the operator is up, but figures are missing or in doubt, as listed above""");
    }

    @Test
    void aFailureKeepsTheFindings() {
        assertThat(CheckReport.of(FINDINGS, Optional.of("monitor all: 2 nodes are not reporting")))
                .contains("Off, 1 node")
                .endsWith("FAILED: monitor all: 2 nodes are not reporting")
                .doesNotContain("PASSED");
    }
}
