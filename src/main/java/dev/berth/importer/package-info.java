/** What the importers share: who people are, legal names, and the manifests that result. */
@NullMarked
package dev.berth.importer;

import org.jspecify.annotations.NullMarked;
