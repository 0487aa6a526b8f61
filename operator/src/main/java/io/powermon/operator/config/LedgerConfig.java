package io.powermon.operator.config;

import io.smallrye.config.WithDefault;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** The settings of accounting, which is off unless there is a folder or a URL. */
public interface LedgerConfig {
    /** For SQLite. */
    Optional<Path> folder();

    /** For PostgreSQL. The user and the password are read from the environment, where a {@code $} means nothing. */
    Optional<String> url();

    @WithDefault("13")
    int retentionMonths();

    @WithDefault("false")
    boolean annotateJobs();

    Optional<BigDecimal> pue();

    Optional<BigDecimal> pricePerKwh();

    Optional<BigDecimal> co2GramsPerKwh();

    /** The chart's {@code accounting.tariffs}, as JSON. */
    @WithDefault("{}")
    String tariffs();

    /** The keys to store, from a pod's namespace or else the pod. */
    Optional<List<String>> labels();

    Optional<List<String>> nodeLabels();

    /** Of each key in {@link #labels}, in one month. */
    @WithDefault("1000")
    int maxLabelValues();

    /** Where days and months begin. */
    @WithDefault("UTC")
    String timeZone();

    default boolean isConfigured() {
        return folder().isPresent() || url().isPresent();
    }
}
