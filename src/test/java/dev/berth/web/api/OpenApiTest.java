package dev.berth.web.api;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.quarkus.test.junit.QuarkusTest;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

@QuarkusTest
class OpenApiTest {
  private ApiRig api;
  private JsonNode document;

  @BeforeEach
  void serve() {
    api = new ApiRig(new SmallCluster());
    document = api.get("/openapi");
  }

  @AfterEach
  void stop() {
    api.close();
  }

  @Test
  void everyDocumentedRouteAnswersInItsDocumentedShape() {
    String eviction = api.get("/decisions?outcome=Evicted").at("/items/0/id").asText();
    assertThat(document.get("paths")).hasSize(17);
    assertThat(
            document
                .at("/paths/~1api~1v1~1what-if/post/requestBody/content")
                .has("application/yaml"))
        .isTrue();

    for (Map.Entry<String, JsonNode> route : document.get("paths").properties()) {
      if (!route.getValue().has("get")) {
        continue;
      }
      String path =
          route
              .getKey()
              .replace(Api.ROOT, "")
              .replace("{id}", eviction)
              .replace("{namespace}/pods/{name}", "guest/pods/secret-3")
              .replace("{namespace}", "guest")
              .replace("{name}", "guest");
      JsonNode responses = route.getValue().at("/get/responses");
      String query =
          path.endsWith("/victims")
              ? "?requests=nvidia.com/gpu=1"
              : path.equals("/why") ? "?name=guest/secret" : "";
      assertFits(api.get(path + query), responses.at("/200/content/application~1json/schema"));
      assertFits(
          api.call(path + "?wrong=1").json(),
          responses.at("/default/content/application~1json/schema"));
    }
  }

  @Test
  void fieldsHaveTheirWireNamesAndSayWhetherTheyMayBeAbsent() {
    JsonNode page = document.at("/components/schemas/PageNodeItem");

    assertThat(page.get("required")).map(JsonNode::asText).containsExactly("items", "total");
    assertThat(page.at("/properties/continue/description").asText()).contains("next page");
  }

  @Test
  void theDocumentedChoicesAreThoseThatARouteTakes() {
    Map.of("workloads", "state", "decisions", "outcome", "reservations", "phase", "usage", "by")
        .forEach(
            (list, name) -> {
              String documented =
                  document
                      .at("/paths/~1api~1v1~1" + list + "/get/parameters")
                      .findValue("enum")
                      .valueStream()
                      .map(JsonNode::asText)
                      .collect(Collectors.joining(", "));
              ApiRig.assertRefused(
                  api.call("/" + list + "?" + name + "=x"), 400, "one of " + documented + ", not");
            });
  }

  private void assertFits(JsonNode value, JsonNode schema) {
    if (schema.has("$ref")) {
      assertFits(value, document.requiredAt(schema.get("$ref").asText().substring(1)));
      return;
    }
    String type = value.isIntegralNumber() ? "integer" : value.getNodeType().name();
    assertThat(type).as("%s", value).isEqualToIgnoringCase(schema.required("type").asText());
    schema.path("required").forEach(field -> value.required(field.asText()));
    if (schema.has("properties")) {
      value.forEachEntry(
          (field, part) -> assertFits(part, schema.get("properties").required(field)));
    } else if (schema.has("items") || schema.has("additionalProperties")) {
      JsonNode each = schema.get(value.isArray() ? "items" : "additionalProperties");
      value.forEach(part -> assertFits(part, each));
    }
  }
}
