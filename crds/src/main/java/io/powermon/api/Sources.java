package io.powermon.api;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import java.util.List;
import org.jspecify.annotations.Nullable;

public record Sources(
        @JsonPropertyDescription("The BMC, through the OpenIPMI device. Covers the whole node.") @Default("{}")
        Ipmi ipmi,

        @JsonPropertyDescription("The processors' energy counters. Covers CPU and memory only.") @Default("{}")
        Rapl rapl,

        @JsonPropertyDescription(
                "The kernel's hardware monitors: HPE Cray's pm_counters, the ACPI power meter, amd_energy and Grace's meters.")
        @Default("{}")
        Hwmon hwmon,

        // Null where the installed CRDs do not have it. They have no GPU fields in the status either, so GPUs stay off.
        @JsonPropertyDescription("NVIDIA's GPUs through NVML, and AMD's and Intel's through hwmon.")
        @Default("{}")
        @JsonInclude(JsonInclude.Include.NON_NULL)
        @Nullable
        Gpu gpu) {

    public static final Sources DEFAULTS = new Sources(Ipmi.AUTO, Rapl.AUTO, Hwmon.AUTO, Gpu.AUTO);

    public Sources {
        ipmi = requireNonNullElse(ipmi, Ipmi.AUTO);
        rapl = requireNonNullElse(rapl, Rapl.AUTO);
        hwmon = requireNonNullElse(hwmon, Hwmon.AUTO);
    }

    public boolean addsGpusToNode() {
        return gpu != null && gpu.nodeReading == NodeReading.ExcludesGpus;
    }

    public enum GpuMode {
        Auto,
        Disabled
    }

    public enum NodeReading {
        IncludesGpus,
        ExcludesGpus
    }

    public enum IpmiMode {
        Auto,
        Dcmi,
        DcmiEnhanced,
        Sensors,
        Xcc,
        Disabled
    }

    public enum RaplMode {
        Auto,
        Powercap,
        Msr,
        Disabled
    }

    public enum HwmonMode {
        Auto,
        Acpi,
        Disabled
    }

    @ValidationRule(
            value = "!has(self.sensors) || size(self.sensors) == 0 || self.mode in ['Auto', 'Sensors']",
            message = "sensors can be named only when mode is Auto or Sensors")
    public record Ipmi(
            @JsonPropertyDescription(
                    "Auto takes the first of DCMI, Lenovo XCC, sensors and enhanced DCMI that works. Any other mode uses that source alone.")
            @Default("Auto")
            IpmiMode mode,

            @JsonPropertyDescription(
                    "Sensors to add up, each by name or by number (\"118\" or \"0x76\"). When set, Auto uses these and nothing else. Empty lets the agent choose.")
            @Size(max = MAX_SENSORS)
            @JsonInclude(JsonInclude.Include.NON_EMPTY)
            List<@Size(min = 1, max = 32) String> sensors) {

        public static final int MAX_SENSORS = 16;
        static final Ipmi AUTO = new Ipmi(IpmiMode.Auto, List.of());

        public Ipmi {
            mode = requireNonNullElse(mode, IpmiMode.Auto);
            sensors = requireNonNullElse(sensors, List.of());
        }
    }

    public record Rapl(
            @JsonPropertyDescription("Auto uses powercap, or the MSRs where powercap is missing.") @Default("Auto")
            RaplMode mode) {
        static final Rapl AUTO = new Rapl(RaplMode.Auto);

        public Rapl {
            mode = requireNonNullElse(mode, RaplMode.Auto);
        }
    }

    public record Hwmon(
            @JsonPropertyDescription(
                    "Auto uses these where nothing better works, and the ACPI meter only on nodes with no IPMI device. Acpi lifts that limit.")
            @Default("Auto")
            HwmonMode mode) {
        static final Hwmon AUTO = new Hwmon(HwmonMode.Auto);

        public Hwmon {
            mode = requireNonNullElse(mode, HwmonMode.Auto);
        }
    }

    @ValidationRule(
            value = "self.mode != 'Disabled' || self.nodeReading != 'ExcludesGpus'",
            message = "nodeReading ExcludesGpus needs the GPUs to be read, so mode cannot be Disabled")
    public record Gpu(
            @JsonPropertyDescription("Auto reads every GPU that it finds. Disabled never touches one.") @Default("Auto")
            GpuMode mode,

            @JsonPropertyDescription(
                    "ExcludesGpus is for servers whose BMC leaves the GPUs out. Their power is then added to the whole-node reading.")
            @Default("IncludesGpus")
            NodeReading nodeReading) {
        static final Gpu AUTO = new Gpu(GpuMode.Auto, NodeReading.IncludesGpus);

        public Gpu {
            mode = requireNonNullElse(mode, GpuMode.Auto);
            nodeReading = requireNonNullElse(nodeReading, NodeReading.IncludesGpus);
        }
    }
}
