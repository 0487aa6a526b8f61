package io.powermon.operator.web.view;

import io.powermon.ledger.db.schema.Attribute;
import io.powermon.ledger.db.schema.Names;
import io.powermon.ledger.query.Grouping;
import java.util.List;

/**
 * Names a row of a report, and links to its own view.
 *
 * @param href empty if it has none
 */
public record GroupName(String text, String detail, String href) {
    /** The link keeps the range, the policies and the filters of {@code choices}, so that it leads to the same figure. */
    static GroupName of(Grouping grouping, List<String> names, Query choices) {
        Query kept = choices.only("from", "through", "idle", "overhead", "namespace", "label");
        Attribute by = grouping.keys().get(0);
        String first = names.get(0);
        if (grouping.keys().size() > 1) {
            return new GroupName(String.join(" ", names), "", "");
        } else if (by.equals(Attribute.WORKLOAD) && !names.get(1).isEmpty()) {
            return new GroupName(
                    names.get(2),
                    names.get(1) + " in " + first,
                    kept.with("namespace", first)
                            .with("kind", names.get(1))
                            .with("name", names.get(2))
                            .href("workload"));
        } else if (by.equals(Attribute.NODE) && Names.isTenant(first)) {
            return new GroupName(
                    first, "", kept.only("from", "through").with("name", first).href("node"));
        } else if (!Names.isTenant(first)
                || by.isOfNodes()
                || (by.isLabel() && !kept.get("label").isEmpty())) {
            return new GroupName(first, "", "");
        }
        return new GroupName(
                first,
                "",
                (by.isLabel() ? kept.with("label", by.key() + "=" + first) : kept.with("namespace", first))
                        .href("workloads"));
    }
}
