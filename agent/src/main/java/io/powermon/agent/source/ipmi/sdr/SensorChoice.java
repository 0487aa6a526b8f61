package io.powermon.agent.source.ipmi.sdr;

import io.powermon.agent.source.ipmi.Bmc;
import io.powermon.energy.reading.SourceFault;
import io.powermon.energy.reading.SourceState;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Which sensors add up to the node. Totals, supply inputs, supply outputs and parts overlap, so it is never a mix. */
public final class SensorChoice {
    private static final int SYSTEM_BOARD = 0x07;
    private static final int POWER_SUPPLY = 0x0A;
    private static final int POWER_MODULE = 0x14;
    private static final Set<Integer> PARTS = Set.of(0x03, 0x08, POWER_SUPPLY, 0x1D, 0x1E, 0x20);

    /** Names in lower case without punctuation, best first. A node's own sensor beats one that may cover a chassis. */
    private static final List<Pattern> WHOLE_NODE = Stream.of(
                    "node(power|pwr)|(power|pwr)node",
                    "(power|pwr|pw)(consumption|meter|system)|systemlevel|(sys|system|server|platform)(input)?(power|pwr)(in|input|consumption)?",
                    "total(input)?(power|pwr)(in|input)?|(power|pwr)total")
            .map(Pattern::compile)
            .toList();

    /** These mean the node only when the record does not tie them to a part. */
    private static final Pattern VAGUE = Pattern.compile("(avg)?power");

    private static final Pattern SUPPLY_INPUT = Pattern.compile(
            "(?:power|pwr)?(?:ps|psu|powersupply|pwrsupply)?(\\d*)(?:ac)?(?:power|pwr|p)?(?:in|input)(?:power|pwr)?(\\d*)");
    private static final Pattern SUPPLY_NAME = Pattern.compile("(power|pwr)?(ps|powersupply|pwrsupply).*");
    private static final Pattern HOT_SWAP = Pattern.compile("hsc|hotswap");

    /** Parts, outputs and settings, which many vendors file under the board. */
    private static final Pattern NOT_THE_BOARDS_INPUT = Pattern.compile(
            "(?i)cpu|proc|pkg|mem|dimm|dram|ddr|gpu|fan|hdd|ssd|nvme|disk|drive|stor|backplane|pci|pch|riser|slot|nic|ocp"
                    + "|vr|vcc|vdd|aux|stby|standby|out|cap|limit|budget|peak|max");

    private static final Pattern NUMBER = Pattern.compile("0[xX](\\p{XDigit}{1,2})|(\\d{1,3})");

    private SensorChoice() {}

    /** With no names given, takes the whole-node sensor, or else the supplies' inputs, as far as the board confirms them. */
    public static List<Sensor> of(Repository repository, List<String> names, Bmc.Session session) throws SourceFault {
        if (!names.isEmpty()) {
            return named(repository, names);
        }
        Optional<Sensor> wholeNode = wholeNode(repository.sensors());
        if (wholeNode.isPresent()) {
            return List.of(wholeNode.get());
        }
        if (repository.shortfall() != null) {
            // A sum of the supplies that happened to be read could be half of the truth.
            throw SourceFault.failing(
                    repository.shortfall() + "; name the sensors to sum. Found: " + repository.listing());
        }
        List<Sensor> inputs = supplyInputs(repository.sensors());
        if (inputs.isEmpty()) {
            throw SourceFault.unsupported(
                    repository.sensors().isEmpty()
                            ? "the BMC has no sensor that reads watts"
                            : "no sensor is known to cover the node; name the ones to sum. Found: "
                                    + repository.listing());
        }
        return SupplyCheck.of(inputs, boardInputs(repository.sensors()), session);
    }

    private static Optional<Sensor> wholeNode(List<Sensor> sensors) {
        Stream<Sensor> clear = WHOLE_NODE.stream()
                .flatMap(names -> sensors.stream()
                        .filter(sensor -> names.matcher(key(sensor)).matches()));
        Stream<Sensor> vague = sensors.stream()
                .filter(sensor -> VAGUE.matcher(key(sensor)).matches() && !PARTS.contains(sensor.entity()));
        return Stream.concat(clear, vague).findFirst();
    }

    /** One for each supply, even where a supply has two. */
    private static List<Sensor> supplyInputs(List<Sensor> sensors) {
        Map<String, Sensor> bySupply = new LinkedHashMap<>();
        for (Sensor sensor : sensors) {
            Matcher input = SUPPLY_INPUT.matcher(key(sensor));
            if (input.matches() && isOfSupply(sensor)) {
                String digits = input.group(1) + input.group(2);
                bySupply.putIfAbsent(digits.isEmpty() ? "instance " + sensor.instance() : digits, sensor);
            }
        }
        return List.copyOf(bySupply.values());
    }

    static boolean isOfSupply(Sensor sensor) {
        return sensor.entity() == POWER_SUPPLY
                || SUPPLY_NAME.matcher(key(sensor)).matches();
    }

    /** What may be all that the board draws: its hot-swap controllers, or else its only sensor that names no part. */
    private static List<Sensor> boardInputs(List<Sensor> sensors) {
        List<Sensor> candidates = sensors.stream()
                .filter(sensor -> !isOfSupply(sensor)
                        && !PARTS.contains(sensor.entity())
                        && !NOT_THE_BOARDS_INPUT.matcher(sensor.name()).find())
                .toList();
        List<Sensor> hotSwap = candidates.stream()
                .filter(sensor -> HOT_SWAP.matcher(key(sensor)).find())
                .toList();
        if (!hotSwap.isEmpty()) {
            return hotSwap;
        }
        List<Sensor> onBoard = candidates.stream()
                .filter(sensor -> sensor.entity() == SYSTEM_BOARD || sensor.entity() == POWER_MODULE)
                .toList();
        return onBoard.size() == 1 ? onBoard : List.of();
    }

    private static String key(Sensor sensor) {
        return sensor.name().toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9]", "");
    }

    private static List<Sensor> named(Repository repository, List<String> names) throws SourceFault {
        Set<Sensor> chosen = new LinkedHashSet<>(); // a sensor named twice counts once
        for (String name : names) {
            List<Sensor> matches = matching(repository.sensors(), name.strip());
            if (matches.size() != 1) {
                String problem = matches.isEmpty() ? "no power sensor is" : "more than one power sensor is";
                throw new SourceFault(
                        repository.shortfall() == null ? SourceState.Unsupported : SourceState.Failing,
                        "%s \"%s\". Found: %s".formatted(problem, name, repository.listing()));
            }
            chosen.addAll(matches);
        }
        return List.copyOf(chosen);
    }

    private static List<Sensor> matching(List<Sensor> sensors, String name) {
        List<Sensor> byName = sensors.stream()
                .filter(sensor -> sensor.name().equalsIgnoreCase(name))
                .toList();
        Matcher digits = NUMBER.matcher(name);
        if (!byName.isEmpty() || !digits.matches()) {
            return byName;
        }
        int number = digits.group(1) != null ? Integer.parseInt(digits.group(1), 16) : Integer.parseInt(name);
        return sensors.stream().filter(sensor -> sensor.number() == number).toList();
    }
}
