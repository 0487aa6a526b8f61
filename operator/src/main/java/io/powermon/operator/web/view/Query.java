package io.powermon.operator.web.view;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import java.net.URLEncoder;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The parameters of a page's address. An empty one is left out. */
public record Query(Map<String, String> values) {
    static final Query EMPTY = new Query(Map.of());

    public Query {
        values = new TreeMap<>(values);
        values.replaceAll((name, value) -> value.strip());
        values.values().removeIf(String::isEmpty);
    }

    /** Empty if it is not there. */
    public String get(String name) {
        return values.getOrDefault(name, "");
    }

    public Query with(String name, String value) {
        Map<String, String> changed = new HashMap<>(values);
        changed.put(name, value);
        return new Query(changed);
    }

    public Query only(String... names) {
        return new Query(Stream.of(names).collect(toMap(name -> name, this::get)));
    }

    /** With that value, unless it has one. */
    public Query or(String name, String value) {
        return with(name, values.getOrDefault(name, value));
    }

    /** Whether the text holds what was typed into the search field, in any case. */
    boolean finds(String text) {
        return text.toLowerCase(Locale.ROOT).contains(get("q").toLowerCase(Locale.ROOT));
    }

    public String href(String path) {
        return values.isEmpty()
                ? path
                : values.entrySet().stream()
                        .map(entry -> entry.getKey() + "=" + URLEncoder.encode(entry.getValue(), UTF_8))
                        .collect(joining("&", path + "?", ""));
    }
}
