package dev.berth.core.remedy;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Writes commands for a POSIX shell. A {@code value} is JSON. */
final class Kubectl {
  static final String QUEUE = "queue.berth.dev";

  private Kubectl() {}

  static String of(String... words) {
    return of(Stream.of(words));
  }

  static String of(Stream<String> words) {
    return words.map(Kubectl::quoted).collect(Collectors.joining(" ", "kubectl ", ""));
  }

  static String merge(String resource, String name, String spec) {
    return of("patch", resource, name, "--type", "merge", "-p", nested(spec, "spec"));
  }

  static String create(String kind, String name, String spec) {
    String object =
        "{\"apiVersion\":\"berth.dev/v1alpha1\",\"kind\":\"%s\",\"metadata\":{\"name\":%s},\"spec\":%s}"
            .formatted(kind, string(name), spec);
    return "echo " + quoted(object) + " | " + of("apply", "-f", "-");
  }

  /** The last words of a patch that sets one field, or with {@code /-} adds to a list. */
  static List<String> adding(String pointer, String value) {
    return List.of(
        "--type",
        "json",
        "-p",
        "[{\"op\":\"add\",\"path\":\"%s\",\"value\":%s}]".formatted(pointer, value));
  }

  static String nested(String value, String... path) {
    String json = value;
    for (int i = path.length - 1; i >= 0; i--) {
      json = "{" + string(path[i]) + ":" + json + "}";
    }
    return json;
  }

  static String object(Map<String, String> texts) {
    return new TreeMap<>(texts)
        .entrySet().stream()
            .map(field -> string(field.getKey()) + ":" + string(field.getValue()))
            .collect(Collectors.joining(",", "{", "}"));
  }

  /** For names and keys, which have no control characters. */
  static String string(String text) {
    return '"' + text.replace("\\", "\\\\").replace("\"", "\\\"") + '"';
  }

  private static String quoted(String word) {
    return word.matches("[-\\w./=]+") ? word : "'" + word.replace("'", "'\\''") + "'";
  }
}
