package io.powermon.meter.redfish;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import io.powermon.meter.device.MeterFault;
import io.powermon.meter.device.SystemIdentity;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Keeps of a resource only what is known to be harmless: readings, states, the model, and links. Any property may hold
 * a serial number or a host name, and so may a path, as on Cisco's servers. So a word that is not listed here becomes
 * {@code x1}, {@code x2} and so on, the same each time.
 */
final class RedfishRedactor {
    private static final Pattern PROPERTY = Pattern.compile("[A-Za-z_]+\\d{0,2}[A-Za-z_]*|[A-Za-z]*@odata\\.\\w+");
    private static final Pattern QUANTITY = Pattern.compile(
            ".*(Watts|ConsumptionW|Power|PowerLimit|Reading|kWh|Joules|Volts|Voltage|Amps|IntervalInMin)");
    /** As a parent and its property. */
    private static final Pattern CONSTANT = Pattern.compile("Status/(State|Health)|/(Manufacturer|Model|RedfishVersion)"
            + "|.*/(@odata\\.type|(Chassis|Circuit|Equipment|Reading)Type|ReadingUnits|PhysicalContext|PowerState)");
    /** The collections whose members a vendor or an owner names. */
    private static final Pattern MACHINE_ID =
            Pattern.compile("(?<=/(?:Systems|Chassis|Managers|RackPDUs|PowerShelves)/)[^/?#]+");

    private static final Pattern LINK = Pattern.compile("@odata\\.id|.*nextLink|DataSourceUri");
    private static final Pattern ORIGIN = Pattern.compile("^(\\w+:)?//[^/]*");
    private static final Pattern SEGMENT = Pattern.compile("[^/?#]+");
    private static final Pattern TOKEN = Pattern.compile("%20|[\\p{L}\\p{N}]+");

    private static final Pattern KNOWN = Pattern.compile(
            "(?i)%20|(accelerator|average|backplane|baseboard|blade|bmc|board"
                    + "|branche|card|chassis|circuit|consumed|consumption|control|cpu|dgx|dimm|disk|dpu|dram|drive|embedded"
                    + "|enclosure|energy|environment|equipment|fan|fpga|gpu|hgx|hsc|inlet|input|main|manager|member|memory|metric"
                    + "|module|mount|node|oem|outlet|output|pcie|pdu|platform|power|processor|psu|pwr|rack|redfish|regulator|self"
                    + "|sensor|server|service|session|shelf|shelve|sled|socket|storage|subsystem|supplie|supply|system|thermal"
                    + "|total|voltage|v1|watt|current|reading|limit|max|min|peak|public|fujitsu|dell|hpe|lenovo|nvidia|ts|[sw](?![a-z])|\\d)++");

    /** An address or a serial number has more. */
    private static final int MAX_DIGITS = 3;

    private final Map<String, Integer> numbers = new HashMap<>();

    String path(String path) {
        String plain = path.strip().replace(" ", "%20");
        Matcher id = MACHINE_ID.matcher(plain).useTransparentBounds(true);
        return SEGMENT.matcher(plain)
                .replaceAll(segment -> Matcher.quoteReplacement(
                        id.region(segment.start(), segment.end()).matches()
                                ? machineId(segment.group())
                                : name(segment.group())));
    }

    /** A host name may be made of listed words, so only what discovery tells from an id is kept. */
    private String machineId(String id) {
        if (id.matches("\\d{1,2}")) {
            return id;
        }
        String kind = ComputerSystem.isHost(id)
                ? PowerControl.partIn(id).map(part -> part + "_").orElse("")
                : "HGX_";
        return kind + "x" + number(id);
    }

    private String name(String name) {
        boolean fewDigits =
                name.replace("%20", "").chars().filter(Character::isDigit).count() <= MAX_DIGITS;
        return TOKEN.matcher(name).replaceAll(match -> {
            String token = match.group();
            boolean harmless = KNOWN.matcher(token).matches() && (fewDigits || token.matches("%20|\\D+"));
            return harmless ? token : "x" + number(token);
        });
    }

    /** Keeps what discovery tells from a UUID: which others it equals, and whether it can rule a system out. */
    String uuid(String uuid) {
        String comparable = SystemIdentity.comparable(uuid);
        return comparable == null
                ? ""
                : (SystemIdentity.canRuleOut(comparable) ? "11111111-1111-1111-1111-" : "00000000-0000-0000-0000-")
                        + "%012d".formatted(number(comparable));
    }

    private int number(String secret) {
        return numbers.computeIfAbsent(secret, first -> numbers.size() + 1);
    }

    JsonNode json(Resource resource) {
        JsonNode kept = value("", "", resource.json(), resource, false);
        return kept.isMissingNode() ? JsonNodeFactory.instance.objectNode() : kept;
    }

    /** Missing if nothing of it is kept. */
    private JsonNode value(String parent, String property, JsonNode value, Resource resource, boolean inOem) {
        boolean quantity = QUANTITY.matcher(property).matches();
        if (value.isObject()) {
            ObjectNode kept = JsonNodeFactory.instance.objectNode();
            boolean ofVendor = inOem || property.equals("Oem");
            for (var entry : value.properties()) {
                String key = entry.getKey();
                JsonNode inner = value(property, key, entry.getValue(), resource, ofVendor);
                if (PROPERTY.matcher(key).matches() && !inner.isMissingNode()) {
                    kept.set(ofVendor && !key.contains("@") ? name(key) : key, inner);
                }
            }
            return kept.isEmpty() && !quantity ? MissingNode.getInstance() : kept;
        } else if (value.isArray()) {
            ArrayNode kept = JsonNodeFactory.instance.arrayNode();
            value.valueStream()
                    .map(entry -> value(parent, property, entry, resource, inOem))
                    .filter(entry -> !entry.isMissingNode())
                    .forEach(kept::add);
            return kept.isEmpty() ? MissingNode.getInstance() : kept;
        }
        String text = value.asText("");
        if (LINK.matcher(property).matches() || text.startsWith("/redfish/")) {
            return TextNode.valueOf(link(text, resource));
        } else if (property.equals("UUID")) {
            return TextNode.valueOf(uuid(text));
        } else if (parent.equals("PowerControl") && property.matches("Name|MemberId")) {
            return TextNode.valueOf(name(text));
        } else if (!inOem && CONSTANT.matcher(parent + "/" + property).matches()) {
            return value;
        } else if (quantity) {
            return value.isTextual() && Resource.number(value) == null ? TextNode.valueOf("") : value;
        }
        return MissingNode.getInstance();
    }

    private String link(String link, Resource resource) {
        if (!ORIGIN.matcher(link.strip()).find()) {
            return path(link);
        }
        try {
            return path(Links.resolve(link, resource.path(), resource.origin()));
        } catch (MeterFault refused) {
            return "https://other.invalid/";
        }
    }
}
