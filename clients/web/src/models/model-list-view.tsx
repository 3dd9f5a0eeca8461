import type { JSX } from "preact";

import { apiPath, get } from "../api/client";
import type { ModelList } from "../api/types";
import { steady, useLoaded } from "../api/use-loaded";
import { bytes } from "../format";
import { PageTitle, Table, TextField } from "../parts/layout";
import { Await, Empty } from "../parts/notices";
import { ShowMore, useLimit } from "../parts/show-more";
import { linkTo, useParameter } from "../route";
import { DropZone } from "../upload/drop-zone";

export function ModelListView(): JSX.Element {
  const [search, setSearch] = useParameter("search");
  const limit = useLimit(50);
  const query = { search: search.trim(), limit: limit.value };
  const loaded = useLoaded(() => get<ModelList>(apiPath("models"), query), JSON.stringify(query));
  return (
    <DropZone>
      {(prompt) => (
        <>
          <PageTitle title="Models" />
          {prompt}
          <TextField label="Search" placeholder="A part of a name" value={search} onInput={setSearch} />
          <Await loaded={steady(loaded)}>
            {({ models }) => (
              <section class="card stack" aria-label="Stored models">
                {models.length === 0 && <Empty>No stored model matches.</Empty>}
                {models.length > 0 && (
                  <Table headings={["Model", "Format", "Precision", ">Size", "Id"]}>
                    {models.map(({ id, name, format, precision, compression, size_bytes }) => (
                      <tr key={id}>
                        <td class="name">
                          <a href={linkTo("models", id, { name })}>{name}</a>
                        </td>
                        <td>{format}</td>
                        <td>{[precision, ...compression].filter(Boolean).join(", ")}</td>
                        <td class="figure">{bytes(size_bytes)}</td>
                        <td>
                          <code class="muted">{id.slice(7, 15)}</code>
                        </td>
                      </tr>
                    ))}
                  </Table>
                )}
                {models.length >= limit.value && <ShowMore limit={limit} what="models" />}
              </section>
            )}
          </Await>
        </>
      )}
    </DropZone>
  );
}
