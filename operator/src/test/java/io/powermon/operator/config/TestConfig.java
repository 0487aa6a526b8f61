package io.powermon.operator.config;

import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** The default settings, with accounting on if there is a folder. */
public record TestConfig(
        String namespace,
        String podName,
        int writesPerSecond,
        Optional<String> firstMonitor,
        String agentImage,
        int requestRetries,
        int pagePort,
        Optional<String> rackLabel,
        LedgerConfig ledger)
        implements OperatorConfig {

    @Override
    public boolean meterEnabled() {
        return false;
    }

    @Override
    public boolean tenantMetrics() {
        return false;
    }

    @Override
    public String runbookUrl() {
        return "runbook";
    }

    @Override
    public String modelLabel() {
        return "model";
    }

    @Override
    public PageServiceConfig service() {
        throw new UnsupportedOperationException("no unit test starts the listener");
    }

    private record TestLedgerConfig(
            Optional<Path> folder,
            Optional<String> url,
            int retentionMonths,
            boolean annotateJobs,
            int closeAfterDays,
            boolean paused,
            Optional<List<String>> labels,
            Optional<List<String>> nodeLabels,
            int maxLabelValues)
            implements LedgerConfig {}

    public static TestConfig withoutLedger() {
        return of(Optional.empty());
    }

    public static TestConfig withLedgerIn(Path folder) {
        return of(Optional.of(folder));
    }

    private static TestConfig of(Optional<Path> folder) {
        return new TestConfig(
                "powermon",
                "operator-0",
                50,
                Optional.empty(),
                "agent",
                0,
                8090,
                Optional.empty(),
                new TestLedgerConfig(
                        folder,
                        Optional.empty(),
                        13,
                        false,
                        7,
                        false,
                        Optional.of(List.of("team")),
                        Optional.empty(),
                        2));
    }
}
