package io.powermon.operator.web;

import static io.powermon.operator.web.Html.MARKUP;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.powermon.ledger.db.schema.StoredLabels;
import io.powermon.ledger.query.BadRequest;
import io.powermon.operator.web.view.Frame;
import io.powermon.operator.web.view.Groupings;
import io.powermon.operator.web.view.LedgerForm;
import io.powermon.operator.web.view.PickedRange;
import io.powermon.operator.web.view.Query;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The forms that pick what is read from the ledger, and what a tenant sees around them. */
class LedgerFormsTest {
    private static final LocalDate TODAY = LocalDate.of(2028, 3, 5);
    private static final Frame TENANT = new Frame("title", false, "lab");

    private static Html page(String template, Map<String, String> subject) {
        var query = new Query(subject);
        var form = LedgerForm.of(
                template, "sections/" + template, query, PickedRange.orThisMonth(query, TODAY), TODAY, true);
        var labels = new StoredLabels(List.of("team"), List.of("rack"), 10);
        return Html.render(template, Map.of("frame", TENANT, "form", form, "groupings", Groupings.ofTenants(labels)));
    }

    @Test
    void aPresetKeepsTheSubjectAndGoesBackToTheFirstPage() {
        Html page = page("workloads", Map.of("namespace", "lab", "page", "3"));

        assertThat(page.links("form"))
                .containsExactly(
                        "workloads?from=2028-03-05&namespace=lab&through=2028-03-05",
                        "workloads?from=2028-02-28&namespace=lab&through=2028-03-05",
                        "workloads?from=2028-03-01&namespace=lab&through=2028-03-05",
                        "workloads?from=2028-02-01&namespace=lab&through=2028-02-29");
        assertThat(page.texts("[aria-current]")).containsExactly("This month");
        assertThat(page.all("#history").attr("hx-get"))
                .isEqualTo("sections/workloads?from=2028-03-01&namespace=lab&page=3&through=2028-03-05");
    }

    @Test
    void aTenantIsOfferedOnlyWhatItMaySee() {
        Html page = page("workloads", Map.of("namespace", "lab", "by", "label:team", "idle", "shared"));

        assertThat(page.links("header"))
                .containsExactly("pods?namespace=lab", "workloads?namespace=lab", "months?namespace=lab");
        assertThat(page.texts("[name=by] option")).containsExactly("namespace", "workload", "label:team");
        assertThat(page.texts("[selected]")).containsExactly("label:team", "shared by CPU time");
        assertThat(page.all("[name=namespace][required]")).hasSize(1);
    }

    @Test
    void aNameFromTheAddressComesBackAsText() {
        String name = "\">" + MARKUP;
        Html page = page("workload", Map.of("namespace", "lab", "kind", "Job", "name", name));

        assertThat(page.text("h2")).isEqualTo("Job " + name + " in lab");
        assertThat(page.all("input[name=name]").val()).isEqualTo(name);
    }

    @Test
    void aRefusedTenantIsAskedForItsNamespace() {
        Html page = Html.render("error", Map.of("frame", TENANT, "message", MARKUP, "askForNamespace", true));

        assertThat(page.text("[role=alert]")).isEqualTo(MARKUP);
        assertThat(page.all("form[action=workloads] [name=namespace]")).hasSize(1);
    }

    @Test
    void theLastDayIsInTheRange() throws BadRequest {
        assertThat(new PickedRange("2028-02-29", "2028-02-29").parametersWith(Map.of("by", "node")))
                .isEqualTo(Map.of("from", List.of("2028-02-29"), "to", List.of("2028-03-01"), "by", List.of("node")));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            2025-01-02 | 2025-01-01 | Last day: 2025-01-01 is before the first day, 2025-01-02
            2025-02-30 | 2025-03-01 | First day: "2025-02-30" is not a day of the calendar
            2025-01-01 | 9999-01-01 | Last day: "9999-01-01" is not a date from 1970 to 2999
            """)
    void aWrongRangeNamesItsField(String from, String through, String message) {
        assertThatExceptionOfType(BadRequest.class)
                .isThrownBy(() -> new PickedRange(from, through).parametersWith(Map.of()))
                .satisfies(bad -> assertThat(PickedRange.explain(bad)).startsWith(message));
    }
}
