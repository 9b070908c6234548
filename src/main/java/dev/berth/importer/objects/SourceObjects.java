package dev.berth.importer.objects;

import dev.berth.importer.Import;
import dev.berth.importer.InvalidImport;
import dev.berth.kube.manifest.Manifest;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;

/** The objects to import. Of two with one name the later wins, as it would if they were applied. */
public final class SourceObjects {
  private static final Set<String> NOT_SETTINGS =
      Set.of("apiVersion", "kind", "metadata", "status");

  private final Map<Manifest, Field> all = new LinkedHashMap<>();
  private final Set<Field> taken = new HashSet<>();
  private final Import result;

  public SourceObjects(List<Manifest> manifests, Import result) {
    this.result = result;
    manifests.forEach(manifest -> all.put(manifest, Field.of(manifest)));
  }

  /** Those of a kind, in any version, ordered by namespace and name. */
  public List<Field> take(String group, String kind) {
    return take(it -> it.apiVersion().startsWith(group + "/") && it.kind().equals(kind));
  }

  public List<Field> take(Predicate<Manifest> wanted) {
    Map<String, Field> found = new TreeMap<>();
    all.forEach(
        (manifest, object) -> {
          if (wanted.test(manifest)) {
            object.at("metadata", "name").text();
            taken.add(object);
            Field earlier = found.put(object.title(), object);
            if (earlier != null) {
              earlier.use();
              result.note(object.title() + " is given more than once, and the last counts");
            }
          }
        });
    return List.copyOf(found.values());
  }

  public InvalidImport nothingToImport(String wanted) {
    List<String> files = all.keySet().stream().map(Manifest::file).distinct().toList();
    return new InvalidImport(String.join(", ", files) + ": there is no " + wanted);
  }

  /** Names each object and each field that nothing has read. */
  public void reportUnused() {
    for (Field object : all.values()) {
      if (!taken.contains(object)) {
        result.leaveOut(object.title(), "The import does not read objects of this kind");
      } else if (!object.isUsedWhole()) {
        object
            .entries()
            .forEach(
                (name, field) -> {
                  if (!NOT_SETTINGS.contains(name)) {
                    field.reportUnused(
                        result, "Berth has no such setting, or the name is misspelt");
                  }
                });
      }
    }
  }
}
