import { expect, test } from "vitest";
import { finderOf, searchWith, suggestWith } from "../../src/search/finder.js";
import { serverOf } from "../support/models.js";

const tool = (name, description, ...required) => ({
  name,
  description,
  input: { type: "object", properties: Object.fromEntries(required.map((key) => [key, { type: "string" }])), required },
});
const library = serverOf("library", [
  tool("refundCardPayment", "Give money back."),
  tool("void_invoice", "Cancel a bill."),
  tool("report", "A report that mentions refund, payment, invoice and void in passing, among other things."),
  tool("search_books", "Search books.", "title"),
  tool("list_books", "List books."),
  tool("create_book", "Create a book.", "title"),
  tool("update_book", "Update a book.", "bookId"),
  tool("delete_book", "Delete a book.", "bookId"),
  tool("lend_book", "Lend a book.", "bookId", "readerId"),
  tool("find_readers", "Find readers.", "name"),
  tool("create_shelf", "Create a shelf."),
  tool("delete_shelf", "Delete a shelf.", "shelfId"),
  tool("tenki", "查询城市天气预报"),
  tool("constructor", "Has the name of a property of every object."),
]);
const finder = await finderOf([library], [["novel", "book"]]);
const found = (query) => searchWith(finder, query).map(({ name }) => name);
const suggested = (intent) => suggestWith(finder, intent).tools.map(({ name }) => name);

test.each([
  ["refund payment", "refundCardPayment"],
  ["void", "void_invoice"],
  ["report", "report"],
  ["library/voidInvoice", "void_invoice"],
  ["refunding payments", "refundCardPayment"],
  ["invioce", "void_invoice"],
  ["remove shelf", "delete_shelf"],
  ["erase novel", "delete_book"],
  ["北京的天气", "tenki"],
  ["constructor", "constructor"],
])("%s finds %s first", (query, name) => expect(found(query)[0]).toBe(name));

test("a request about things by name ranks their lookups beside the call", () => {
  expect(found('lend "Emma" to Ada').slice(0, 3).sort()).toEqual(["find_readers", "lend_book", "search_books"]);
});

test("no hit is an empty list, and no word an error", () => {
  expect(found("xylophone")).toEqual([]);
  expect(found("__proto__ toString")).toEqual([]);
  expect(() => found(" ?! ")).toThrow(/no word/);
  expect(() => searchWith(finder, "book", 1.5)).toThrow(/limit/);
});

test.each([
  ["lend a book and void an invoice", ["lend_book", "list_books", "find_readers", "void_invoice"]],
  ["create and delete a shelf", ["create_shelf", "delete_shelf"]],
  ["create a book, then update it", ["create_book", "update_book"]],
  ["1. create a shelf 2. void an invoice, but never delete a book", ["create_shelf", "void_invoice"]],
  ["Create Shelf And Void Invoice", ["create_shelf", "void_invoice"]],
  ["refund Ada", ["refundCardPayment"]],
  ["manage books but never remove anything", ["list_books", "create_book", "update_book"]],
  ["manage books, do not edit or delete books", ["list_books", "create_book"]],
  ["manage books, do not delete shelves", ["list_books", "create_book", "update_book", "delete_book"]],
  ["manage books, never create, update or delete", ["list_books"]],
  ["manage books but never delete any data", ["list_books", "create_book", "update_book"]],
  ["manage books. Do not forget to list books", ["list_books", "create_book", "update_book", "delete_book"]],
  ["never delete, and void an invoice", ["void_invoice"]],
  ["manage books", ["list_books", "create_book", "update_book", "delete_book"]],
])("suggest %s", (intent, names) => expect(suggested(intent)).toEqual(names));

test("suggest says what it could not cover, and picks nothing for a verb alone", () => {
  const { tools, unmatched, confidence } = suggestWith(finder, "void an invoice and create a xylophone");
  expect(tools.map(({ name }) => name)).toEqual(["void_invoice"]);
  expect(unmatched).toContain("xylophone");
  expect(confidence).toBe(0.5);
  expect(() => suggested("xylophone")).toThrow(/No tool matches/);
});
