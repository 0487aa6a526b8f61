package io.powermon.ledger.export;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.powermon.ledger.db.schema.Attribute;
import io.powermon.ledger.db.schema.Names;
import io.powermon.ledger.query.BadRequest;
import io.powermon.ledger.query.LedgerView;
import io.powermon.ledger.query.Report;
import io.powermon.ledger.query.ReportRow;
import java.time.Instant;
import java.time.YearMonth;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A report's columns as version 1.2 of the FinOps Open Cost and Usage Specification names them. */
final class FocusColumns {
    private static final String PRODUCT = "powermon";
    private static final Map<String, String> CUSTOM = new TreeMap<>(Map.of(
            "node", "x_Node",
            "monitor", "x_Monitor",
            "joules", "x_Joules",
            "co2_kg", "x_Co2Kg",
            "coverage", "x_Coverage",
            "scope", "x_Scope",
            "late_kwh", "x_LateKwh",
            "overhead_kwh", "x_OverheadKwh",
            "overhead_cost", "x_OverheadCost",
            "note", "x_Note"));

    private final Map<String, Function<ReportRow, @Nullable Object>> byName = new LinkedHashMap<>();
    private final Map<String, Function<ReportRow, @Nullable Object>> own;

    private FocusColumns(Map<String, Function<ReportRow, @Nullable Object>> own) {
        this.own = own;
    }

    /** {@code own} are the report's columns. FOCUS has no row without a cost and a currency. */
    static Map<String, Function<ReportRow, @Nullable Object>> of(
            Report report, Map<String, Function<ReportRow, @Nullable Object>> own) throws BadRequest {
        if (report.terms().currency().isEmpty()) {
            throw new BadRequest("format", "focus needs a currency; set accounting.currency in the chart");
        }
        report.requireCost("format");
        var focus = new FocusColumns(own);
        focus.addCharge(report);
        focus.addPeriods(report);
        focus.addOwner(report);
        CUSTOM.forEach((column, name) -> focus.copy(column, name));
        String delivered = utc(report.deliveredUntil());
        focus.byName.put("x_DeliveredUntil", row -> delivered);
        return focus.byName;
    }

    private void addCharge(Report report) {
        List.of("BilledCost", "EffectiveCost", "ListCost", "ContractedCost").forEach(name -> copy("cost", name));
        constant("BillingCurrency", report.terms().currency());
        constant("ChargeCategory", "Usage");
        constant("ChargeClass", null);
        constant("ChargeFrequency", "Usage-Based");
        byName.put(
                "ChargeDescription",
                row -> "Electricity for "
                        + row.names().stream()
                                .filter(name -> !name.isEmpty())
                                .distinct()
                                .collect(joining("/")));
        copy("kwh", "ConsumedQuantity");
        constant("ConsumedUnit", "kWh");
        // The price applies to the energy after PUE.
        copy(own.containsKey("facility_kwh") ? "facility_kwh" : "kwh", "PricingQuantity");
        constant("PricingUnit", "kWh");
        constant("ServiceCategory", "Compute");
        constant("ServiceName", "Electricity");
    }

    private void addPeriods(Report report) {
        LedgerView ledger = report.ledger();
        Map<Long, YearMonth> months = new HashMap<>();
        Map<YearMonth, String> starts = new HashMap<>();
        BiFunction<ReportRow, Integer, String> bound = (row, later) -> starts.computeIfAbsent(
                months.computeIfAbsent(row.time().starts(), ledger::monthAt).plusMonths(later),
                month -> utc(ledger.startOf(month)));
        byName.put("BillingPeriodStart", row -> bound.apply(row, 0));
        byName.put("BillingPeriodEnd", row -> bound.apply(row, 1));
        byName.put("ChargePeriodStart", row -> utc(row.time().starts()));
        byName.put("ChargePeriodEnd", row -> utc(row.time().ends()));
    }

    private void addOwner(Report report) {
        String cluster =
                report.terms().cluster().isEmpty() ? PRODUCT : report.terms().cluster();
        List.of("BillingAccountId", "BillingAccountName", "InvoiceIssuerName", "ProviderName", "PublisherName")
                .forEach(name -> constant(name, cluster));
        List<Attribute> columns = report.request().by().columns();
        BiFunction<ReportRow, Attribute, Optional<String>> value = (row, column) -> Optional.ofNullable(
                        columns.contains(column)
                                ? row.names().get(columns.indexOf(column))
                                : report.request().filters().values().get(column))
                .filter(Names::isTenant);
        List.of("SubAccountId", "SubAccountName")
                .forEach(name -> byName.put(
                        name, row -> value.apply(row, Attribute.NAMESPACE).orElse(null)));
        Function<ReportRow, Optional<String>> workload =
                row -> value.apply(row, Attribute.WORKLOAD).filter(any -> columns.contains(Attribute.WORKLOAD));
        byName.put(
                "ResourceId",
                row -> workload.apply(row)
                        .map(any -> Stream.of(Attribute.NAMESPACE, Attribute.KIND, Attribute.WORKLOAD)
                                .flatMap(column -> value.apply(row, column).stream())
                                .collect(joining("/")))
                        .orElse(null));
        byName.put("ResourceName", row -> workload.apply(row).orElse(null));
        byName.put(
                "ResourceType",
                row -> workload.apply(row)
                        .flatMap(any -> value.apply(row, Attribute.KIND))
                        .orElse(null));
        byName.put("Tags", row -> {
            ObjectNode tags = JsonNodeFactory.instance.objectNode();
            columns.stream()
                    .filter(Attribute::isLabel)
                    .forEach(label -> value.apply(row, label)
                            .ifPresent(text -> tags.put(label.isOfNodes() ? label.name() : label.key(), text)));
            return tags.isEmpty() ? null : tags.toString();
        });
    }

    private void copy(String column, String name) {
        if (own.containsKey(column)) {
            byName.put(name, own.get(column));
        }
    }

    private void constant(String name, @Nullable String value) {
        byName.put(name, row -> value);
    }

    private static String utc(long second) {
        return Instant.ofEpochSecond(second).toString();
    }
}
