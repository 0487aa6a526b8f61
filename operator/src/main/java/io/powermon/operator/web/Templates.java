package io.powermon.operator.web;

import io.powermon.api.PowerMonitorStatus.NodeProblem;
import io.powermon.operator.web.view.EnergyView;
import io.powermon.operator.web.view.LiveSection;
import io.powermon.operator.web.view.PickedRange;
import io.quarkus.qute.CheckedTemplate;
import io.quarkus.qute.TemplateInstance;
import java.util.List;

/**
 * The HTML files under {@code templates/}, one for each method. The build checks their expressions against these
 * parameters, and Qute escapes every value.
 */
@CheckedTemplate(basePath = "")
final class Templates {
    private Templates() {}

    static native TemplateInstance page(
            LiveSection section, boolean accounting, PickedRange picked, List<PickedRange.Preset> presets);

    static native TemplateInstance live(LiveSection section);

    static native TemplateInstance problems(List<NodeProblem> problems, String whyNotLive);

    static native TemplateInstance energy(EnergyView energy);

    static native TemplateInstance error(String message);
}
