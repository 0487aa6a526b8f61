package io.powermon.operator.web;

import io.quarkus.qute.Engine;
import io.quarkus.qute.HtmlEscaper;
import io.quarkus.qute.ReflectionValueResolver;
import io.quarkus.qute.Variant;
import java.util.List;
import java.util.Map;

/** The HTML under {@code page/}. Every value is escaped. */
final class Templates {
    private static final Engine ENGINE = Engine.builder()
            .addDefaults()
            .addValueResolver(new ReflectionValueResolver())
            .addResultMapper(new HtmlEscaper(List.of(Variant.TEXT_HTML)))
            .removeStandaloneLines(true)
            .build();

    static {
        for (String name : List.of("frame", "page", "live", "problem", "problems", "history", "trouble")) {
            ENGINE.putTemplate(
                    name,
                    ENGINE.parse(
                            Resources.text("page/" + name + ".html"), Variant.forContentType(Variant.TEXT_HTML), name));
        }
    }

    private Templates() {}

    static String render(String name, Map<String, Object> values) {
        return ENGINE.getTemplate(name).render(values);
    }
}
