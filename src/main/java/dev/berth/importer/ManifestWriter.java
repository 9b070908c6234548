package dev.berth.importer;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLFactory;
import com.fasterxml.jackson.dataformat.yaml.YAMLGenerator;
import com.fasterxml.jackson.dataformat.yaml.util.StringQuotingChecker;
import java.util.List;
import java.util.regex.Pattern;

/** Writes manifests for {@code kubectl apply}. */
public final class ManifestWriter {
  private ManifestWriter() {}

  public static String yaml(List<ObjectNode> manifests) throws JsonProcessingException {
    ObjectMapper yaml =
        new ObjectMapper(
            YAMLFactory.builder()
                .enable(YAMLGenerator.Feature.MINIMIZE_QUOTES)
                .enable(YAMLGenerator.Feature.INDENT_ARRAYS_WITH_INDICATOR)
                .stringQuotingChecker(new Quoting())
                .build());
    StringBuilder text = new StringBuilder();
    for (ObjectNode manifest : manifests) {
      text.append(yaml.writeValueAsString(manifest));
    }
    return text.toString();
  }

  public static String json(List<ObjectNode> manifests) {
    ObjectNode list = new ObjectMapper().createObjectNode();
    list.put("apiVersion", "v1").put("kind", "List").putArray("items").addAll(manifests);
    return list.toPrettyString() + "\n";
  }

  /** Jackson alone would leave a name such as {@code 1e3} or {@code 007} to be read as a number. */
  private static final class Quoting extends StringQuotingChecker.Default {
    private static final long serialVersionUID = 1;
    private static final Pattern SURELY_TEXT =
        Pattern.compile("[A-Za-z][-\\w./]*|[0-9.]+(%|w|[MG]i|m?s)");

    @Override
    public boolean needToQuoteName(String name) {
      return needToQuoteValue(name);
    }

    @Override
    public boolean needToQuoteValue(String value) {
      return super.needToQuoteValue(value) || !SURELY_TEXT.matcher(value).matches();
    }
  }
}
