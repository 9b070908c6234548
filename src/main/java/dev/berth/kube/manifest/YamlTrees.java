package dev.berth.kube.manifest;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.math.BigDecimal;
import java.util.Map;
import java.util.regex.Pattern;
import org.snakeyaml.engine.v2.nodes.MappingNode;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.nodes.NodeTuple;
import org.snakeyaml.engine.v2.nodes.ScalarNode;
import org.snakeyaml.engine.v2.nodes.SequenceNode;
import org.snakeyaml.engine.v2.nodes.Tag;

/** Turns the documents of one file into JSON, and notes the line of each field on the way. */
final class YamlTrees {
  private static final JsonNodeFactory JSON = JsonNodeFactory.instance;
  private static final Pattern WHOLE = Pattern.compile("[-+]?[0-9]{1,18}");
  private static final Pattern DECIMAL =
      Pattern.compile("[-+]?(\\.[0-9]{1,30}|[0-9]{1,30}(\\.[0-9]{0,30})?)([eE][-+]?[0-9]{1,2})?");

  /** kubectl reads YAML 1.1, in which these are true and false unless they are quoted. */
  private static final Pattern OLD_BOOLEAN =
      Pattern.compile("[Yy]es|YES|[Nn]o|NO|[Oo]n|ON|[Oo]ff|OFF");

  static final char NO_BREAK_SPACE = '\u00a0';
  static final String PASTED_SPACE =
      "there is a no-break space (U+00A0), as in text copied from a web page. Type a space in its place";

  /** Aliases can make a small file endless. This many characters of pointers take some 60 MB. */
  private static final int MOST_POINTER_TEXT = 16 << 20;

  private static final int COST_OF_A_FIELD = 32;
  private static final int LONGEST_POINTER = 2_000;

  private final String file;
  private long spent;

  YamlTrees(String file) {
    this.file = file;
  }

  JsonNode convert(Node document, Map<String, Integer> lines) {
    return convert(document, "", lineOf(document), lines);
  }

  private JsonNode convert(Node node, String pointer, int line, Map<String, Integer> lines) {
    spent += COST_OF_A_FIELD + pointer.length();
    if (spent > MOST_POINTER_TEXT || pointer.length() > LONGEST_POINTER) {
      throw new InvalidManifest(
          file, line, "there are too many fields, or they are nested too deeply");
    }
    lines.put(pointer, line);
    if (node instanceof SequenceNode sequence) {
      ArrayNode array = JSON.arrayNode();
      for (Node item : sequence.getValue()) {
        array.add(convert(item, pointer + "/" + array.size(), lineOf(item), lines));
      }
      return array;
    }
    if (node instanceof MappingNode mapping) {
      ObjectNode object = JSON.objectNode();
      for (NodeTuple field : mapping.getValue()) {
        int fieldLine = lineOf(field.getKeyNode());
        if (!(field.getKeyNode() instanceof ScalarNode key)) {
          throw new InvalidManifest(
              file,
              fieldLine,
              "a key must be text. Is this a template that has not been rendered?");
        }
        String name = key.getValue();
        if (name.indexOf(NO_BREAK_SPACE) >= 0) {
          throw new InvalidManifest(file, fieldLine, PASTED_SPACE);
        }
        if (object.has(name)) {
          throw new InvalidManifest(file, fieldLine, "\"%s\" is given twice".formatted(name));
        }
        object.set(
            name, convert(field.getValueNode(), Manifest.child(pointer, name), fieldLine, lines));
      }
      return object;
    }
    return scalar((ScalarNode) node);
  }

  private static JsonNode scalar(ScalarNode node) {
    String text = node.getValue();
    Tag tag = node.getTag();
    boolean number = tag.equals(Tag.INT) || tag.equals(Tag.FLOAT);
    if (tag.equals(Tag.NULL)) {
      return JSON.nullNode();
    }
    if (tag.equals(Tag.BOOL)) {
      return JSON.booleanNode(Boolean.parseBoolean(text));
    }
    if (number && WHOLE.matcher(text).matches()) {
      return JSON.numberNode(Long.parseLong(text));
    }
    if (number && DECIMAL.matcher(text).matches()) {
      BigDecimal value = new BigDecimal(text);
      String plain = value.stripTrailingZeros().toPlainString();
      return WHOLE.matcher(plain).matches()
          ? JSON.numberNode(Long.parseLong(plain))
          : JSON.numberNode(value);
    }
    return node.isPlain() && OLD_BOOLEAN.matcher(text).matches()
        ? JSON.booleanNode(text.matches("(?i)yes|on"))
        : JSON.textNode(text);
  }

  private static int lineOf(Node node) {
    return node.getStartMark().map(mark -> mark.getLine() + 1).orElse(1);
  }
}
