package io.powermon.operator.web;

import io.powermon.operator.web.view.BudgetList;
import io.powermon.operator.web.view.EnergyView;
import io.powermon.operator.web.view.FindingList;
import io.powermon.operator.web.view.Frame;
import io.powermon.operator.web.view.GroupHistoryView;
import io.powermon.operator.web.view.GroupView;
import io.powermon.operator.web.view.HistoryView;
import io.powermon.operator.web.view.LedgerForm;
import io.powermon.operator.web.view.LiveSection;
import io.powermon.operator.web.view.LiveView;
import io.powermon.operator.web.view.MonthList;
import io.powermon.operator.web.view.NodeList;
import io.powermon.operator.web.view.NodeView;
import io.powermon.operator.web.view.PodList;
import io.powermon.operator.web.view.Query;
import io.powermon.operator.web.view.WasteView;
import io.powermon.operator.web.view.WorkloadList;
import io.powermon.operator.web.view.WorkloadView;
import io.quarkus.qute.CheckedTemplate;
import io.quarkus.qute.TemplateInstance;
import java.util.List;
import java.util.Optional;

/**
 * The HTML files under {@code templates/}, one for each method. The build checks their expressions against these
 * parameters, and Qute escapes every value.
 */
@CheckedTemplate(basePath = "", defaultName = CheckedTemplate.HYPHENATED_ELEMENT_NAME)
final class Templates {
    private Templates() {}

    static native TemplateInstance overview(
            Frame frame, LiveSection<LiveView> section, LedgerForm form, List<String> groupings, boolean offersDefault);

    static native TemplateInstance live(LiveSection<LiveView> section);

    static native TemplateInstance problems(Frame frame, LiveSection<FindingList> section);

    static native TemplateInstance nodes(Frame frame, Query query, LiveSection<NodeList> section);

    static native TemplateInstance node(Frame frame, LiveSection<NodeView> section, LedgerForm form);

    static native TemplateInstance budgets(Frame frame, LiveSection<BudgetList> section);

    static native TemplateInstance group(Frame frame, LiveSection<GroupView> section, LedgerForm form);

    static native TemplateInstance pods(Frame frame, Query query, LiveSection<PodList> section);

    static native TemplateInstance workloads(Frame frame, LedgerForm form, List<String> groupings);

    static native TemplateInstance workload(Frame frame, LedgerForm form);

    static native TemplateInstance waste(Frame frame, LedgerForm form);

    static native TemplateInstance error(Frame frame, String message, boolean askForNamespace);

    static native TemplateInstance welcome(Frame frame);

    static native TemplateInstance months(Frame frame, LedgerForm form);

    static native TemplateInstance monthList(MonthList list);

    static native TemplateInstance energy(EnergyView energy);

    static native TemplateInstance history(HistoryView history);

    static native TemplateInstance groupHistory(Optional<GroupHistoryView> found);

    static native TemplateInstance workloadList(WorkloadList list);

    static native TemplateInstance workloadFigures(WorkloadView workload);

    static native TemplateInstance wasteTables(WasteView waste);
}
