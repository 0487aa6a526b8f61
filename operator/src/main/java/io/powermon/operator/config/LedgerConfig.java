package io.powermon.operator.config;

import io.smallrye.config.WithDefault;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** The settings of accounting, which is off unless there is a folder or a URL. Those of bills are in {@code ReportSettings}. */
public interface LedgerConfig {
    /** For SQLite. */
    Optional<Path> folder();

    /** For PostgreSQL. The user and the password are read from the environment, where a {@code $} means nothing. */
    Optional<String> url();

    @WithDefault("15")
    int retentionMonths();

    @WithDefault("false")
    boolean annotateJobs();

    @WithDefault("7")
    int closeAfterDays();

    /** While it is, no energy is taken or acknowledged, so that a backup misses none. */
    @WithDefault("false")
    boolean paused();

    /** The keys to store, from a pod's namespace or else the pod. */
    Optional<List<String>> labels();

    Optional<List<String>> nodeLabels();

    /** Of each key in {@link #labels}, in one month. */
    @WithDefault("1000")
    int maxLabelValues();

    default boolean isConfigured() {
        return folder().isPresent() || url().isPresent();
    }
}
