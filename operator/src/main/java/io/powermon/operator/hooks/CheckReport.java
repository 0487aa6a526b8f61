package io.powermon.operator.hooks;

import static java.util.stream.Collectors.joining;

import io.powermon.operator.controller.findings.model.Finding;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Words the install check's result for a terminal. The verdict comes last, where it stays in view. */
final class CheckReport {
    private CheckReport() {}

    static String of(List<Finding> findings, Optional<String> failure) {
        List<String> lines = new ArrayList<>();
        Finding.Topic topic = null;
        for (Finding finding : findings) {
            if (finding.topic() != topic) {
                topic = finding.topic();
                lines.add(topic.title());
            }
            lines.add("  %s, %s: %s%s"
                    .formatted(
                            finding.reason(),
                            finding.count(),
                            String.join(", ", finding.firstNames()),
                            finding.andMore()));
            lines.add("    " + finding.message());
            lines.add("");
        }
        lines.add(failure.map("FAILED: "::concat).orElseGet(() -> passed(findings.size())));
        // A message can hold an agent's or a kubelet's text.
        return lines.stream().map(line -> line.replaceAll("\\p{C}", " ")).collect(joining("\n"));
    }

    private static String passed(int findings) {
        return findings == 0
                ? "PASSED: the operator is up, every node has a whole-node reading, and there are no findings"
                : "PASSED WITH %d %s: the operator is up, but figures are missing or in doubt, as listed above"
                        .formatted(findings, findings == 1 ? "FINDING" : "FINDINGS");
    }
}
