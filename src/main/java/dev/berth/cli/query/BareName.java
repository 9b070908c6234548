package dev.berth.cli.query;

import dev.berth.core.lookup.KindNames;
import picocli.CommandLine.ITypeConverter;

/**
 * Takes the name of an object that has no namespace as {@code kubectl get -o name} prints it too.
 */
abstract class BareName implements ITypeConverter<String> {
  abstract String kind();

  @Override
  public String convert(String typed) {
    String[] parts = typed.strip().split("/", 2);
    return parts.length == 2 && KindNames.isWordFor(parts[0], kind()) ? parts[1] : typed.strip();
  }

  static final class OfQueue extends BareName {
    @Override
    String kind() {
      return "Queue";
    }
  }

  static final class OfNode extends BareName {
    @Override
    String kind() {
      return "Node";
    }
  }

  static final class OfPartition extends BareName {
    @Override
    String kind() {
      return "Partition";
    }
  }
}
