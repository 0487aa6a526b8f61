package io.powermon.operator.controller.node.model;

import io.powermon.api.NodePowerSpec;
import io.powermon.api.Settings;
import io.powermon.api.SettingsBuilder;
import io.powermon.api.Sources;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The parts of a NodePower's settings that concern GPUs and do not come straight from its monitor. */
public final class GpuSettings {
    private GpuSettings() {}

    /** NVIDIA's gpu-operator sets its labels to {@code paused-for-driver-upgrade} or {@code paused-for-mig-change} to stop its own clients of NVML. */
    public static NodePowerSpec pausedIfUpgrading(NodePowerSpec spec, Map<String, String> nodeLabels) {
        Settings settings = spec.settings();
        if (settings == null || settings.sources().gpu() == null) {
            return spec;
        }
        boolean upgrading = nodeLabels.entrySet().stream()
                .anyMatch(label -> label.getKey().startsWith("nvidia.com/gpu.deploy.")
                        && label.getValue().contains("paused-for-"));
        return upgrading == settings.nvmlPaused()
                ? spec
                : with(spec, settings, settings.sources().gpu(), upgrading);
    }

    /** While only some CRDs are upgraded, the API server prunes these parts or adds their defaults, and no write would mend that. */
    static boolean agree(NodePowerSpec wanted, NodePowerSpec stored) {
        Settings one = wanted.settings();
        Settings other = stored.settings();
        if (one != null
                && other != null
                && (one.sources().gpu() == null || other.sources().gpu() == null)) {
            return with(wanted, one, null, false).equals(with(stored, other, null, false));
        }
        return wanted.equals(stored);
    }

    private static NodePowerSpec with(
            NodePowerSpec spec, Settings settings, Sources.@Nullable Gpu gpu, boolean nvmlPaused) {
        Sources sources = settings.sources();
        var changed = SettingsBuilder.builder(settings)
                .sources(new Sources(sources.ipmi(), sources.rapl(), sources.hwmon(), gpu))
                .nvmlPaused(nvmlPaused)
                .build();
        return spec.withSettings(changed);
    }
}
