/** What the importers of Kubernetes objects share. */
@NullMarked
package dev.berth.importer.objects;

import org.jspecify.annotations.NullMarked;
