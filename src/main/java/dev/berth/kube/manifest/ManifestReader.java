package dev.berth.kube.manifest;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.io.StringWriter;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.api.YamlUnicodeReader;
import org.snakeyaml.engine.v2.api.lowlevel.Compose;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import org.snakeyaml.engine.v2.exceptions.ReaderException;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.schema.CoreSchema;

/** Reads YAML or JSON: any number of documents, each an object or a List of objects. */
public final class ManifestReader {
  public static final int LARGEST_BYTES = 4 << 20;

  private ManifestReader() {}

  /** A file, or the .yaml, .yml and .json files of a directory in name order, as kubectl does. */
  public static List<Manifest> read(Path path) {
    try {
      if (!Files.isDirectory(path)) {
        try (InputStream text = Files.newInputStream(path)) {
          return read(path.toString(), text);
        }
      }
      try (Stream<Path> entries = Files.list(path)) {
        return entries
            .filter(
                file -> file.toString().matches(".*\\.(ya?ml|json)") && !Files.isDirectory(file))
            .sorted()
            .flatMap(file -> read(file).stream())
            .toList();
      }
    } catch (IOException failure) {
      throw unreadable(path, failure);
    }
  }

  /** A file of keys and values that is no Kubernetes object. An empty one has no keys. */
  public static Manifest readSettings(Path path) {
    String file = path.toString();
    List<Manifest> documents = new ArrayList<>();
    forEachDocument(
        file,
        readText(path),
        (tree, lines) -> {
          if (!(tree instanceof ObjectNode object) || !documents.isEmpty()) {
            throw new InvalidManifest(
                file, lines.getOrDefault("", 1), "expected one document of keys with their values");
          }
          documents.add(new Manifest(file, lines, object));
        });
    return documents.isEmpty()
        ? new Manifest(file, Map.of(), JsonNodeFactory.instance.objectNode())
        : documents.get(0);
  }

  /** Any text file, within the size limit: UTF-8, or what its byte order mark says. */
  public static String readText(Path path) {
    try (InputStream text = Files.newInputStream(path)) {
      return decode(path.toString(), text.readNBytes(LARGEST_BYTES + 1));
    } catch (IOException failure) {
      throw unreadable(path, failure);
    }
  }

  public static InvalidManifest unreadable(Path path, IOException failure) {
    if (failure instanceof NoSuchFileException) {
      return new InvalidManifest(path.toString(), "there is no such file");
    }
    return new InvalidManifest(
        path.toString(),
        failure instanceof AccessDeniedException
            ? "you may not read it"
            : "cannot be read: " + failure.getMessage());
  }

  /** {@code file} is what errors call the text. */
  public static List<Manifest> read(String file, InputStream text) throws IOException {
    return read(file, text.readNBytes(LARGEST_BYTES + 1));
  }

  public static List<Manifest> read(String file, byte[] text) {
    List<Manifest> manifests = new ArrayList<>();
    forEachDocument(
        file, decode(file, text), (tree, lines) -> collect(file, tree, "", lines, manifests));
    return manifests;
  }

  private static void forEachDocument(
      String file, String characters, BiConsumer<JsonNode, NavigableMap<String, Integer>> action) {
    LoadSettings settings =
        LoadSettings.builder()
            .setSchema(new CoreSchema())
            .setCodePointLimit(LARGEST_BYTES)
            .setBufferSize(characters.length() + 2)
            .setMaxAliasesForCollections(1_000)
            .build();
    YamlTrees trees = new YamlTrees(file);
    try {
      for (Node document : new Compose(settings).composeAllFromString(characters)) {
        NavigableMap<String, Integer> lines = new TreeMap<>();
        JsonNode tree = trees.convert(document, lines);
        if (!tree.isNull()) {
          action.accept(tree, lines);
        }
      }
    } catch (YamlEngineException malformed) {
      throw explain(file, characters, malformed);
    } catch (StackOverflowError tooDeep) {
      throw new InvalidManifest(file, "is nested too deeply");
    }
  }

  private static String decode(String file, byte[] bytes) {
    if (bytes.length > LARGEST_BYTES) {
      throw new InvalidManifest(file, "is over " + (LARGEST_BYTES >> 20) + " MiB");
    }
    StringWriter text = new StringWriter(bytes.length);
    try (Reader reader = new YamlUnicodeReader(new ByteArrayInputStream(bytes))) {
      reader.transferTo(text);
    } catch (IOException undecodable) {
      throw new InvalidManifest(file, "is not UTF-8 text: save it as UTF-8");
    }
    // JSON may be indented with tabs, which the YAML parser refuses.
    String all = text.toString();
    return all.stripLeading().startsWith("{") ? all.replace('\t', ' ') : all;
  }

  private static void collect(
      String file,
      JsonNode tree,
      String pointer,
      NavigableMap<String, Integer> lines,
      List<Manifest> manifests) {
    int line = lines.getOrDefault(pointer, 1);
    if (!(tree instanceof ObjectNode object)) {
      throw new InvalidManifest(file, line, "expected an object with an apiVersion and a kind");
    }
    for (String field : List.of("apiVersion", "kind")) {
      if (!object.path(field).isTextual() || object.path(field).asText().isEmpty()) {
        throw new InvalidManifest(file, line, "the object has no " + field);
      }
    }
    String kind = object.path("kind").asText();
    if (!kind.endsWith("List") || !object.has("items")) {
      manifests.add(new Manifest(file, linesUnder(pointer, lines), object));
      return;
    }
    JsonNode items = object.path("items");
    if (!items.isArray() && !items.isNull()) {
      throw new InvalidManifest(
          file, lines.getOrDefault(pointer + "/items", line), "items must be a list");
    }
    for (int i = 0; i < items.size(); i++) {
      // The API server leaves these out of the items of a PodList or the like.
      if (items.get(i) instanceof ObjectNode item && !kind.equals("List")) {
        item.putIfAbsent("apiVersion", object.get("apiVersion"));
        item.putIfAbsent("kind", item.textNode(kind.replaceFirst("List$", "")));
      }
      collect(file, items.get(i), pointer + "/items/" + i, lines, manifests);
    }
  }

  private static Map<String, Integer> linesUnder(
      String pointer, NavigableMap<String, Integer> lines) {
    Map<String, Integer> own = new HashMap<>(Map.of("", lines.getOrDefault(pointer, 1)));
    // '0' is the character after '/'.
    lines
        .subMap(pointer + "/", pointer + "0")
        .forEach((field, line) -> own.put(field.substring(pointer.length()), line));
    return own;
  }

  /** The parser's own message quotes the text, which may be a secret. */
  private static InvalidManifest explain(String file, String text, YamlEngineException malformed) {
    if (malformed instanceof MarkedYamlEngineException marked) {
      int line = marked.getProblemMark().map(mark -> mark.getLine() + 1).orElse(1);
      int begun = marked.getContextMark().map(mark -> mark.getLine() + 1).orElse(line);
      // The parser may stumble only on the line after the cause.
      int number = Math.max(0, line - 2);
      for (String written : text.lines().limit(line).skip(number).toList()) {
        number++;
        if (written.indexOf(YamlTrees.NO_BREAK_SPACE) >= 0) {
          return new InvalidManifest(file, number, YamlTrees.PASTED_SPACE);
        }
        if (written.startsWith("```")) {
          return new InvalidManifest(
              file, number, "this is a Markdown code fence: delete the line");
        }
      }
      String context =
          begun == line ? "" : " (%s from line %d)".formatted(marked.getContext(), begun);
      return new InvalidManifest(file, line, marked.getProblem().strip() + context);
    }
    if (malformed instanceof ReaderException unreadable) {
      long breaks =
          text.codePoints()
              .limit(unreadable.getPosition())
              .filter(character -> character == '\n')
              .count();
      return new InvalidManifest(
          file,
          (int) breaks + 1,
          "the character U+%04X is not allowed".formatted(unreadable.getCodePoint()));
    }
    return new InvalidManifest(file, String.valueOf(malformed.getMessage()));
  }
}
