package dev.berth.manual;

import static dev.berth.manual.Generated.code;
import static dev.berth.manual.Generated.codes;
import static dev.berth.manual.Generated.plain;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.quarkus.arc.Arc;
import io.quarkus.smallrye.openapi.OpenApiFilter;
import io.quarkus.smallrye.openapi.runtime.OpenApiDocumentService;
import io.quarkus.test.junit.QuarkusTest;
import io.smallrye.openapi.runtime.io.Format;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.Test;

/** Writes the API's routes from the OpenAPI document, and compares them with the page. */
@QuarkusTest
class RoutesReferenceTest {
  @Test
  void routesFollowTheOpenApiDocument() throws IOException {
    byte[] document =
        Arc.container()
            .instance(OpenApiDocumentService.class)
            .get()
            .getDocument(OpenApiFilter.DEFAULT_DOCUMENT_NAME, Format.JSON);
    StringBuilder text = new StringBuilder();
    new ObjectMapper()
        .readTree(document)
        .get("paths")
        .forEachEntry(
            (path, route) ->
                route.forEachEntry(
                    (method, operation) -> text.append(describe(method, path, operation))));
    Generated.check("api.md", text.toString());
  }

  private static String describe(String method, String path, JsonNode operation) {
    List<JsonNode> query =
        operation
            .path("parameters")
            .valueStream()
            .filter(it -> it.get("in").asText().equals("query"))
            .toList();
    List<List<String>> rows =
        query.stream()
            .filter(parameter -> !isForPaging(parameter))
            .map(parameter -> List.of(code(parameter.get("name").asText()), meaningOf(parameter)))
            .toList();
    return "### %s %s\n\n%s.%s%s\n\n%s"
        .formatted(
            method.toUpperCase(Locale.ROOT),
            path,
            plain(operation.get("summary").asText()),
            operation.has("description") ? " " + plain(operation.get("description").asText()) : "",
            query.stream().anyMatch(RoutesReferenceTest::isForPaging)
                ? " The list comes in [pages](#pages)."
                : "",
            rows.isEmpty() ? "" : Generated.table(List.of("Parameter", "Meaning"), rows));
  }

  private static boolean isForPaging(JsonNode parameter) {
    return parameter.get("name").asText().matches("limit|continue");
  }

  private static String meaningOf(JsonNode parameter) {
    String choices = codes(parameter.at("/schema/enum").valueStream().map(JsonNode::asText));
    return plain(parameter.path("description").asText())
        + (choices.isEmpty() ? "" : ". One of " + choices);
  }
}
