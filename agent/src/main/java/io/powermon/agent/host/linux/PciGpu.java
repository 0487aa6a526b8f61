package io.powermon.agent.host.linux;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** A GPU or another accelerator on the PCI bus. Nothing here wakes it. */
public record PciGpu(Host host, Path folder, Vendor vendor) {
    private static final Pattern ADDRESS = Pattern.compile("[\\p{XDigit}:.]+");
    private static final Pattern HWMON = Pattern.compile("hwmon\\d+");
    private static final String DISPLAY_CLASS = "0x03";
    private static final String THREE_D_CLASS = "0x0302";
    private static final String ACCELERATOR_CLASS = "0x1200";
    private static final String INTEGRATED_INTEL_SLOT = "0000:00:02.";
    private static final String MI300A = "0x74a0";

    /** Rage XL, Radeon 7000 and ES1000, which old servers have on their boards. */
    private static final Pattern AMD_CONSOLE = Pattern.compile("0x(4752|5159|515e|5969)");

    /** DG1, Alchemist, Ponte Vecchio and Battlemage. */
    private static final Pattern INTEL_CARD = Pattern.compile("0x(490.|56..|0bd.|e2..)");

    private static final Pattern ENERGY = Pattern.compile("energy\\d+_input");

    /** AMD's GPUs have another vendor id. */
    private static final String AMD_PROCESSOR = "0x1022";

    public enum Vendor {
        NVIDIA,
        AMD,
        INTEL,
        OTHER
    }

    /** By address. A bus that cannot be read has none. */
    public static List<PciGpu> allOn(Host host) {
        List<PciGpu> gpus = new ArrayList<>();
        for (Path folder : host.optionalList(host.resolve("sys/bus/pci/devices"), ADDRESS)) {
            String kind = host.optionalText(folder.resolve("class")).orElse("");
            if (kind.startsWith(DISPLAY_CLASS) || kind.startsWith(ACCELERATOR_CLASS)) {
                var device = new PciGpu(host, folder, vendorOf(host, folder));
                if (device.isGpu(kind)) {
                    gpus.add(device);
                }
            }
        }
        return gpus;
    }

    private static Vendor vendorOf(Host host, Path folder) {
        return switch (host.optionalText(folder.resolve("vendor")).orElse("")) {
            case "0x10de" -> Vendor.NVIDIA;
            case "0x1002" -> Vendor.AMD;
            case "0x8086" -> Vendor.INTEL;
            default -> Vendor.OTHER;
        };
    }

    private boolean isGpu(String kind) {
        if (host.exists(folder.resolve("physfn"))) {
            return false; // a virtual function is a part of another device
        } else if (kind.startsWith(ACCELERATOR_CLASS)) {
            // One from the processor's maker is its NPU, which RAPL's package holds.
            return vendor != Vendor.INTEL && !text(folder, "vendor").equals(AMD_PROCESSOR);
        }
        return switch (vendor) {
            case NVIDIA -> true;
            case AMD -> !isOnlyConsole();
            // RAPL's package holds an integrated one, too.
            case INTEL -> isIntelCard() || !address().startsWith(INTEGRATED_INTEL_SLOT);
            // Any other display is a BMC's or a hypervisor's.
            case OTHER -> kind.startsWith(THREE_D_CLASS);
        };
    }

    /** Old servers show their console on a Radeon that cannot compute. */
    private boolean isOnlyConsole() {
        return AMD_CONSOLE.matcher(deviceId()).matches()
                || (driver().equals("radeon")
                        && (hwmons().isEmpty() || text(folder, "boot_vga").equals("1")));
    }

    /** A virtual machine may have a card in the integrated GPU's slot. Only cards count their energy. */
    private boolean isIntelCard() {
        return INTEL_CARD.matcher(deviceId()).matches()
                || hwmons().stream()
                        .anyMatch(hwmon -> !host.optionalList(hwmon, ENERGY).isEmpty());
    }

    /** It is part of AMD's processor: it has a north bridge's voltage, or shares its slot with the processor's functions. */
    public boolean isApu() {
        String slot = address().replaceFirst("\\d$", "");
        return vendor == Vendor.AMD
                && (deviceId().equals(MI300A)
                        || hwmons().stream()
                                .anyMatch(hwmon -> text(hwmon, "in1_label").equals("vddnb"))
                        || IntStream.range(1, 8)
                                .anyMatch(function -> text(folder.resolveSibling(slot + function), "vendor")
                                        .equals(AMD_PROCESSOR)));
    }

    /** Empty if none is bound. */
    public String driver() {
        return host.files().linkName(folder.resolve("driver"));
    }

    public String deviceId() {
        return text(folder, "device");
    }

    /** Such as {@code 0000:3b:00.0}. */
    public String address() {
        return Host.name(folder);
    }

    public boolean isPassedThrough() {
        return driver().contains("vfio");
    }

    /** vfio and the bus also suspend a card that nothing uses, but only the card's own driver can turn its power off. */
    public boolean isAsleep() {
        return text(folder, "power/runtime_status").startsWith("suspend") && !driver().isEmpty() && !isPassedThrough();
    }

    public List<Path> hwmons() {
        return host.optionalList(folder.resolve("hwmon"), HWMON);
    }

    private String text(Path folder, String file) {
        return host.optionalText(folder.resolve(file)).orElse("");
    }
}
