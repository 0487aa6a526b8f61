package io.powermon.operator.web;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.quarkus.qute.Engine;
import io.quarkus.qute.HtmlEscaper;
import io.quarkus.qute.ReflectionValueResolver;
import io.quarkus.qute.TemplateLocator.TemplateLocation;
import io.quarkus.qute.Variant;
import java.io.InputStreamReader;
import java.io.Reader;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jsoup.Jsoup;
import org.jsoup.nodes.Document;
import org.jsoup.select.Elements;

/** A shipped template, rendered without Quarkus, which gives {@link Templates} its code only when it packages. */
record Html(Document document) {
    static final String MARKUP = "<img src=x onerror=alert(1)>";

    private static final Engine ENGINE = Engine.builder()
            .addDefaults()
            .addValueResolver(new ReflectionValueResolver())
            .addResultMapper(new HtmlEscaper(List.of(Variant.TEXT_HTML)))
            .addLocator(name -> Optional.of(new Resource(name)))
            .build();

    private record Resource(String name) implements TemplateLocation {
        @Override
        public Reader read() {
            return new InputStreamReader(Html.class.getResourceAsStream("/templates/" + name + ".html"), UTF_8);
        }

        @Override
        public Optional<Variant> getVariant() {
            return Optional.of(Variant.forContentType(Variant.TEXT_HTML));
        }
    }

    static Html render(String template, Map<String, Object> parameters) {
        var html = new Html(Jsoup.parse(ENGINE.getTemplate(template).render(parameters)));
        assertThat(html.all("[onerror]")).as("markup that was not escaped").isEmpty();
        return html;
    }

    Elements all(String selector) {
        return document.select(selector);
    }

    /** Of the first match, which must exist. */
    String text(String selector) {
        return document.expectFirst(selector).text();
    }

    List<String> texts(String selector) {
        return all(selector).eachText();
    }

    List<String> links(String selector) {
        return all(selector + " a").eachAttr("href");
    }

    /** Its value and its note. */
    String card(String title) {
        return String.join(" | ", texts(".cards dt:matchesOwn(^" + title + "$) ~ dd"));
    }
}
