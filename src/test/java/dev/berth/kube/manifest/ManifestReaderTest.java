package dev.berth.kube.manifest;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class ManifestReaderTest {
  private static final String TWO =
      """
      apiVersion: v1
      kind: Pod
      metadata: {name: a}
      ---
      apiVersion: v1
      kind: Pod
      metadata:
        name: b
      """;
  private static final String LIST =
      """
      {
      \t"apiVersion": "v1", "kind": "List",
      \t"items": [
      \t\t{"apiVersion":"v1","kind":"Pod","metadata":{"name":"a"}},
      \t\t{"apiVersion":\t"v1", "kind": "Pod",
      \t\t "metadata": {"name": "\\u0062"}}
      \t]
      }
      """;

  private static List<Manifest> read(String text) {
    return ManifestReader.read("f", text.getBytes(UTF_8));
  }

  static Stream<Arguments> forms() {
    return Stream.of(
        arguments("CRLF", TWO.replace("\n", "\r\n").getBytes(UTF_8), 8),
        arguments("a BOM", ("\uFEFF" + TWO).getBytes(UTF_8), 8),
        arguments("UTF-16", ("\uFEFF" + TWO).getBytes(UTF_16LE), 8),
        arguments("empty documents", ("---\n# none\n---\n" + TWO + "---\n").getBytes(UTF_8), 11),
        arguments("a JSON List with tabs", LIST.getBytes(UTF_8), 6),
        arguments("JSON from Windows", ("\uFEFF" + LIST.replace("\n", "\r\n")).getBytes(UTF_8), 6),
        arguments(
            "a PodList",
            "apiVersion: v1\nkind: PodList\nitems:\n- metadata: {name: a}\n- metadata: {name: b}"
                .getBytes(UTF_8),
            5),
        arguments(
            "anchors",
            """
            apiVersion: v1
            kind: List
            items:
            - &pod {apiVersion: v1, kind: Pod, metadata: {name: a}}
            - <<: *pod
              metadata: {name: b}
            """
                .getBytes(UTF_8),
            6));
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("forms")
  void everyFormGivesTheSameObjectsWithTheirLines(String form, byte[] text, int lineOfName) {
    List<Manifest> manifests = ManifestReader.read("f", text);

    assertThat(manifests.stream().map(Manifest::object))
        .isEqualTo(read(TWO).stream().map(Manifest::object).toList());
    assertThat(manifests).extracting(Manifest::name).containsExactly("a", "b");
    assertThat(manifests.get(1).lineOf("/metadata/name")).isEqualTo(lineOfName);
  }

  static Stream<Arguments> mistakes() {
    StringBuilder laughs = new StringBuilder("a0: &a0 [x, x, x, x, x, x, x, x]\n");
    for (int i = 1; i < 12; i++) {
      laughs.append("a%d: &a%d [%s]\n".formatted(i, i, ("*a" + (i - 1) + ",").repeat(8)));
    }
    return Stream.of(
        arguments(TWO + "\tspec: {}", "f:9: found character '\\t"),
        arguments(TWO.replaceFirst(": ", ":\u00a0"), "f:1: there is a no-break space"),
        arguments(TWO.replace("  name", "\u00a0\u00a0name"), "f:8: there is a no-break space"),
        arguments("```yaml\n" + TWO + "```", "f:1: this is a Markdown code fence"),
        arguments(TWO + "spec: [a\nmore: b", "f:10: .*from line 9"),
        arguments(TWO + "kind: Job", "f:9: \"kind\" is given twice"),
        arguments(TWO + "---\nkind: Pod", "f:10: the object has no apiVersion"),
        arguments(TWO + "---\njust words", "f:10: expected an object"),
        arguments(TWO + "spec: {{ .Values.spec }}", "f:9: a key must be text"),
        arguments(TWO + "x: \u0007", "f:9: the character U.0007"),
        arguments(LIST.replace("\"kind\": \"Pod\",", ""), "f:5: the object has no kind"),
        arguments("a: &a [*a]", "f:1: there are too many fields"),
        arguments(laughs.toString(), "f:1: there are too many fields"),
        arguments("[".repeat(50_000), "f: is nested too deeply"),
        arguments("#".repeat(ManifestReader.LARGEST_BYTES + 1), "f: is over 4 MiB"));
  }

  @ParameterizedTest(name = "{1}")
  @MethodSource("mistakes")
  void anErrorNamesTheFileAndTheLine(String text, String start) {
    assertThatThrownBy(() -> read(text))
        .isInstanceOf(InvalidManifest.class)
        .hasMessageMatching(start.replace("\\t", "\\\\t") + ".*");
  }

  @Test
  void valuesAreReadAsKubectlReadsThem() {
    String values = "spec: [2.0, 1e3, 0.5, no, Yes, off, 'no', '2.0', none]";

    assertThat(read(TWO + values).get(1).object().get("spec"))
        .hasToString("[2,1000,0.5,false,true,false,\"no\",\"2.0\",\"none\"]");
  }

  @Test
  void textInAnotherEncodingIsRefused() {
    assertThatThrownBy(() -> ManifestReader.read("f", (TWO + "# café\n").getBytes(ISO_8859_1)))
        .hasMessage("f: is not UTF-8 text: save it as UTF-8");
  }
}
