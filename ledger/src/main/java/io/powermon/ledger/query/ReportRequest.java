package io.powermon.ledger.query;

import static java.util.Objects.requireNonNullElse;

import io.powermon.ledger.db.schema.Attribute;
import io.powermon.ledger.db.schema.Interval;
import io.powermon.ledger.db.schema.Months;
import io.powermon.ledger.db.schema.Names;
import io.powermon.ledger.tariff.Factor;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.YearMonth;
import java.time.ZoneId;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A report's parameters, parsed and checked. The range includes {@code from} and not {@code to}.
 *
 * @param factors those that the request gives. Each replaces its tariff for the whole range
 * @param wantsWatts whether rows of nodes get a mean and a peak, which takes a sum for each hour
 * @param fallbackIdle the policy if neither the query nor the terms name one
 * @param query as it was given, to be read again under a closed month's terms
 */
public record ReportRequest(
        Instant from,
        Instant to,
        Grouping by,
        Format format,
        Idle idle,
        Overhead overhead,
        @Nullable Step step,
        Filters filters,
        Map<Factor, BigDecimal> factors,
        boolean wantsWatts,
        Idle fallbackIdle,
        Map<String, List<String>> query) {
    public static final List<String> PARAMETERS = List.of(
            "from",
            "to",
            "window",
            "by",
            "format",
            "idle",
            "overhead",
            "step",
            "namespace",
            "workload",
            "kind",
            "node",
            "label",
            "node-label",
            "pue",
            "price",
            "co2");
    private static final Pattern LABEL_FILTER = Pattern.compile("([\\w./-]{1,317})=(.*)");
    private static final Pattern NAME = Pattern.compile("[\\w.()-]{1,253}");
    private static final Pattern DECIMAL = Pattern.compile("-?\\d{1,9}(\\.\\d{1,9})?");

    public enum Format {
        json,
        csv,
        focus
    }

    public enum Overhead {
        apart,
        shared
    }

    public enum Idle {
        apart,
        shared,
        reserved
    }

    public enum Step {
        hour,
        day,
        month
    }

    /** An empty value counts as none. */
    public static ReportRequest parse(Map<String, List<String>> query, Terms terms, Instant now) throws BadRequest {
        return parse(query, terms, now, Idle.apart);
    }

    public static ReportRequest parse(Map<String, List<String>> query, Terms terms, Instant now, Idle fallbackIdle)
            throws BadRequest {
        var given = new Parameters(query, PARAMETERS, Set.of("label", "node-label"));
        ZoneId zone = terms.zone();
        Optional<Interval> window = given.window(zone, now);
        Instant to = given.time("to", zone)
                .or(() -> window.map(Interval::ends).map(Instant::ofEpochSecond))
                .orElse(monthStart(now, 1, zone));
        Instant from = given.time("from", zone)
                .or(() -> window.map(Interval::starts).map(Instant::ofEpochSecond))
                .orElse(monthStart(to.minusSeconds(1), 0, zone));
        Parameters.requireOrder(from, to, zone);
        Format format = given.choice("format", Format.json);
        return new ReportRequest(
                from,
                to,
                Grouping.parse(given.get("by").orElse(Attribute.NAMESPACE.name())),
                format,
                given.choice("idle", requireNonNullElse(terms.idle(), fallbackIdle)),
                given.choice("overhead", Overhead.apart),
                // A charge in FOCUS lies within one billing period.
                format == Format.focus ? given.choice("step", Step.month) : given.choiceOrNull("step", Step.month),
                filters(given),
                factors(given),
                true,
                fallbackIdle,
                query);
    }

    public ReportRequest under(Terms terms, Instant now) throws BadRequest {
        ReportRequest again = parse(query, terms, now, fallbackIdle);
        return wantsWatts ? again : again.withoutWatts();
    }

    /** The energy that its filters pick, over time. Overhead is left out, since each step would spread its own. */
    public ReportRequest asSeries(Terms terms, Instant now) throws BadRequest {
        Map<String, List<String>> series = inFewestRows();
        series.remove("overhead");
        series.put("step", List.of(Duration.between(from, to).toDays() <= 2 ? "hour" : "day"));
        return parse(series, terms, now, fallbackIdle);
    }

    /** Its rows add up to the same as this one's. */
    public ReportRequest asTotal(Terms terms, Instant now) throws BadRequest {
        return parse(inFewestRows(), terms, now, fallbackIdle);
    }

    private Map<String, List<String>> inFewestRows() {
        Attribute key = filters.values().keySet().stream()
                .filter(filter -> !filter.isOfWorkloads())
                .findFirst()
                .orElse(Attribute.NAMESPACE);
        Map<String, List<String>> changed = new HashMap<>(query);
        changed.put("by", List.of(key.name()));
        return changed;
    }

    public ReportRequest withoutWatts() {
        return new ReportRequest(
                from, to, by, format, idle, overhead, step, filters, factors, false, fallbackIdle, query);
    }

    /** Whether its rows hold only this namespace's energy, and name nothing of any node. */
    public boolean isWithin(String namespace) {
        return namespace.equals(filters.namespace()) && attributes().stream().noneMatch(Attribute::isOfNodes);
    }

    /** Whether each row holds all the energy of some nodes. It then has their own coverage, and no idle row. */
    public boolean isOfWholeNodes() {
        return by.isOfNodes() && !filters.isOfTenants();
    }

    /** Whether rows have mean and peak watts. */
    public boolean hasWatts() {
        return wantsWatts && isOfWholeNodes() && !by.equals(Grouping.of(Attribute.MONITOR));
    }

    /** What it groups and filters by. */
    Set<Attribute> attributes() {
        Set<Attribute> attributes = new LinkedHashSet<>(by.keys());
        attributes.addAll(filters.values().keySet());
        return attributes;
    }

    /** Whether a reservation can change a row. */
    boolean usesReservations() {
        return idle == Idle.reserved && !isOfWholeNodes();
    }

    /** Rows of whole nodes have all their energy already. */
    public boolean spreadsOverhead() {
        return overhead == Overhead.shared && !isOfWholeNodes();
    }

    private static Filters filters(Parameters given) throws BadRequest {
        Map<Attribute, String> values = new LinkedHashMap<>();
        for (Attribute attribute : List.of(Attribute.NAMESPACE, Attribute.WORKLOAD, Attribute.KIND, Attribute.NODE)) {
            String name = given.get(attribute.name()).orElse(null);
            if (name != null) {
                // A workload is named by whoever made its pods, with any text.
                values.put(
                        attribute,
                        attribute.isOfWorkloads() ? Names.storable(name) : filterValue(attribute.name(), name));
            }
        }
        for (String parameter : List.of("label", "node-label")) {
            for (String label : given.all(parameter)) {
                Matcher pair = LABEL_FILTER.matcher(label);
                if (!pair.matches()) {
                    throw BadRequest.of(
                            parameter,
                            label,
                            "KEY=VALUE, such as " + (parameter.equals("label") ? "team=optics" : "rack=r07"));
                }
                String value = pair.group(2).isEmpty() ? Attribute.EMPTY : filterValue(parameter, pair.group(2));
                if (values.put(new Attribute(parameter + ":" + pair.group(1)), value) != null) {
                    throw new BadRequest(parameter, "a key is given more than once");
                }
            }
        }
        return new Filters(values);
    }

    /** A list or a pattern would match nothing, which could pass for no energy. */
    private static String filterValue(String parameter, String text) throws BadRequest {
        if (!NAME.matcher(text).matches()) {
            throw BadRequest.of(parameter, text, "one name, with no list or pattern");
        }
        return text;
    }

    private static Map<Factor, BigDecimal> factors(Parameters given) throws BadRequest {
        Map<Factor, BigDecimal> factors = new EnumMap<>(Factor.class);
        for (Factor factor : Factor.values()) {
            String text = given.get(factor.name()).orElse(null);
            if (text != null) {
                factors.put(factor, decimal(factor, text));
            }
        }
        return factors;
    }

    private static Instant monthStart(Instant time, int monthsLater, ZoneId zone) {
        return Months.startOf(YearMonth.from(time.atZone(zone)).plusMonths(monthsLater), zone);
    }

    private static BigDecimal decimal(Factor factor, String text) throws BadRequest {
        if (!DECIMAL.matcher(text).matches() || (text.startsWith("-") && factor != Factor.price)) {
            throw BadRequest.of(factor.name(), text, "a number such as 1.25");
        }
        var value = new BigDecimal(text);
        if (factor == Factor.pue && !factor.allows(value)) {
            throw BadRequest.of(factor.name(), text, factor.range());
        }
        return value;
    }
}
