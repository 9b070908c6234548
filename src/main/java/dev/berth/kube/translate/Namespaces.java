package dev.berth.kube.translate;

import dev.berth.kube.translate.fields.Fields;
import io.fabric8.kubernetes.api.model.Namespace;
import java.util.Map;

/** Reads namespaces, whose labels pod affinity can select. */
public final class Namespaces {
  public record Labelled(String name, Map<String, String> labels) {}

  private Namespaces() {}

  public static Labelled translate(Namespace namespace) {
    return new Labelled(namespace.getMetadata().getName(), Fields.labels(namespace));
  }
}
