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
    private static final Pattern PROPERTY = Pattern.compile("[A-Za-z@_.]+\\d{0,2}[A-Za-z_]*");
    private static final Pattern QUANTITY = Pattern.compile(
            "(?i)(?!.*(serial|number|address|tag$|id$)).*(watt|power|reading|energy|volt|amps|interval).*");
    private static final Pattern CONSTANT = Pattern.compile("@odata\\.type|RedfishVersion|Manufacturer|Model"
            + "|(Chassis|Circuit|Equipment|Reading)Type|ReadingUnits|PhysicalContext|PowerState|State|Health");
    private static final Pattern LINK = Pattern.compile("@odata\\.id|.*nextLink|DataSourceUri");
    private static final Pattern ORIGIN = Pattern.compile("^(\\w+:)?//[^/]*");
    private static final Pattern SEGMENT = Pattern.compile("[^/?#]+");
    private static final Pattern TOKEN = Pattern.compile("%20|[\\p{L}\\p{N}]+");

    private static final Pattern KNOWN =
            Pattern.compile("(?i)%20|(accelerator|average|backplane|baseboard|blade|bmc|board"
                    + "|branche|card|chassis|circuit|consumed|consumption|control|cpu|dgx|dimm|disk|dpu|dram|drive|embedded"
                    + "|enclosure|energy|environment|equipment|fan|fpga|gpu|hgx|hsc|inlet|input|main|manager|member|memory|metric"
                    + "|module|mount|node|oem|outlet|output|pcie|pdu|platform|power|processor|psu|pwr|rack|redfish|regulator|self"
                    + "|sensor|server|service|session|shelf|shelve|sled|socket|storage|subsystem|supplie|supply|system|thermal"
                    + "|total|voltage|v1|s(?![a-z])|\\d)++");

    /** An address or a serial number has more. */
    private static final int MAX_DIGITS = 3;

    private final Map<String, Integer> numbers = new HashMap<>();

    String path(String path) {
        return SEGMENT.matcher(path.strip().replace(" ", "%20"))
                .replaceAll(segment -> Matcher.quoteReplacement(name(segment.group())));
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
        JsonNode kept = value("", resource.json(), resource, false);
        return kept.isMissingNode() ? JsonNodeFactory.instance.objectNode() : kept;
    }

    /** Missing if nothing of it is kept. */
    private JsonNode value(String property, JsonNode value, Resource resource, boolean inPowerControl) {
        boolean quantity = QUANTITY.matcher(property).matches();
        if (value.isObject()) {
            ObjectNode kept = JsonNodeFactory.instance.objectNode();
            for (var entry : value.properties()) {
                JsonNode inner = PROPERTY.matcher(entry.getKey()).matches()
                        ? value(entry.getKey(), entry.getValue(), resource, property.equals("PowerControl"))
                        : MissingNode.getInstance();
                if (!inner.isMissingNode()) {
                    kept.set(entry.getKey(), inner);
                }
            }
            return kept.isEmpty() && !quantity ? MissingNode.getInstance() : kept;
        } else if (value.isArray()) {
            ArrayNode kept = JsonNodeFactory.instance.arrayNode();
            value.valueStream()
                    .map(entry -> value(property, entry, resource, false))
                    .filter(entry -> !entry.isMissingNode())
                    .forEach(kept::add);
            return kept.isEmpty() ? MissingNode.getInstance() : kept;
        }
        String text = value.asText("");
        if (LINK.matcher(property).matches() || text.startsWith("/redfish/")) {
            return TextNode.valueOf(link(text, resource));
        } else if (property.equals("UUID")) {
            return TextNode.valueOf(uuid(text));
        } else if (inPowerControl && property.matches("Name|MemberId")) {
            return TextNode.valueOf(name(text));
        } else if (CONSTANT.matcher(property).matches()) {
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
