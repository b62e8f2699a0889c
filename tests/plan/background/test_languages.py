"""A changed line's names, followed by each language's own rules. No brief may say `wrong`."""

import pytest

from tests.plan.background.shop import GAP, shown

CASES = {
    "a C++ method uses its class, which a header declares": (
        {
            "db/store.h": "class Store {\n public:\n  void Flush();\n  void Put();\n"
            " private:\n  Mutex mutex_;\n};\n",
            "db/store.cc": '#include "db/store.h"\n\nvoid Store::Flush() {\n  sync();\n}\n',
            "db/log.cc": "void Log::Flush() {\n  wrong();\n}\n",
            "db/put.cc": '#include "db/store.h"\n\nvoid Store::Put() {\n  HERE;\n}\n',
        },
        "mutex_.Lock(); Flush()",
        ["Mutex mutex_;", "sync();"],
    ),
    "a C++ method is defined far from its header": (
        {
            "store.h": "class Store {\n  void PurgeOld(int age);\n};\n",
            "purge.cc": "void Store::PurgeOld(int age) {\n  unlink();\n}\n",
            "put.cc": '#include "store.h"\n\nvoid Store::Put() {\n  HERE;\n}\n',
        },
        "PurgeOld(3)",
        ["unlink();"],
    ),
    "a C++ function in a namespace": (
        {
            "text.h": "namespace text {\ninline int trim(int a) {\n  return a - 1;\n}\n}\n",
            "put.cc": '#include "text.h"\n\nvoid put() {\n  HERE;\n}\n',
        },
        "text::trim(3)",
        ["return a - 1;"],
    ),
    "a C function of one word": (
        {
            "pool.h": "int grow(int by);\n",
            "pool.c": "int grow(int by)\n{\n    return by * 2;\n}\n",
            "tree.c": "int grow(int by)\n{\n    return wrong;\n}\n",
            "take.c": '#include "pool.h"\n\nvoid take(void)\n{\n    HERE;\n}\n',
        },
        "grow(3)",
        ["return by * 2;"],
    ),
    "a C# call through an interface": (
        {
            "IVault.cs": "public interface IVault\n{\n    bool Open(int key);\n}\n",
            "Vault.cs": "public class Vault : IVault\n{\n    public bool Open(int key)\n    {\n"
            "        return key > 0;\n    }\n}\n",
            "Bank.cs": f"class Bank\n{{\n    private IVault _vault;{GAP}"
            "    void Pay()\n    {\n        HERE;\n    }\n}\n",
        },
        "_vault.Open(1)",
        ["Implements `IVault.Open`, which changed lines use", "return key > 0;"],
    ),
    "a Java call through an interface": (
        {
            "a/Vault.java": "package a;\ninterface Vault {\n  boolean open(int key);\n}\n",
            "a/VaultImpl.java": "package a;\nclass VaultImpl implements Vault {\n"
            "  public boolean open(int key) {\n    return key > 0;\n  }\n}\n",
            "a/Bank.java": "package a;\nclass Bank {\n"
            "  void pay(Vault vault) {\n    HERE;\n  }\n}\n",
        },
        "vault.open(1)",
        ["return key > 0;"],
    ),
    "a Java class of another library": (
        {
            "b/TextUtils.java": "package b;\nclass TextUtils {\n"
            "  static int countWords() {\n    return wrong;\n  }\n}\n",
            "a/Bank.java": "package a;\nimport org.kit.TextUtils;\n"
            "class Bank {\n  void pay() {\n    HERE;\n  }\n}\n",
        },
        "TextUtils.countWords()",
        [],
    ),
    "a Java method that is imported by itself": (
        {
            "b/Checks.java": "package b;\nclass Checks {\n"
            "  static void positive(int n) {\n    assert n > 0;\n  }\n}\n",
            "a/Bank.java": "package a;\nimport b.Checks;\nimport static b.Checks.positive;\n"
            "class Bank {\n  void pay() {\n    HERE;\n  }\n}\n",
        },
        "positive(1)",
        ["assert n > 0;"],
    ),
    "a Kotlin function at the top level": (
        {
            "b/Money.kt": "package b\n\nfun cents(n: Int): Int {\n    return n * 100\n}\n",
            "a/Bank.kt": "package a\n\nimport b.cents\n\nfun pay() {\n    HERE\n}\n",
        },
        "cents(1)",
        ["return n * 100"],
    ),
    "a Rust function by its module": (
        {
            "Cargo.toml": '[package]\nname = "bank"\n',
            "src/money.rs": "pub fn cents(n: u32) -> u32 {\n    n * 100\n}\n"
            "pub fn round(n: u32) -> u32 {\n    n / 10\n}\n",
            "src/other.rs": "pub fn cents(n: u32) -> u32 {\n    wrong\n}\n",
            "src/pay.rs": "use crate::money::{self, round};\n\nfn pay() {\n    HERE;\n}\n",
            "src/lib.rs": "mod money;\nmod other;\nmod pay;\n",
        },
        "round(money::cents(1))",
        ["n * 100", "n / 10"],
    ),
    "a Rust method whose `impl` names its type on a second line": (
        {
            "src/till.rs": "impl<T> Ledger<T>\n    for Till\n{\n"
            "    fn ring_up(&self) -> u32 {\n        self.cents * 100\n    }\n}\n",
            "src/safe.rs": "impl Safe {\n"
            "    fn ring_up(&self, till: Till) -> u32 {\n        wrong\n    }\n}\n",
            "src/pay.rs": "fn pay(till: &Till) {\n    HERE;\n}\n",
        },
        "till.ring_up()",
        ["self.cents * 100"],
    ),
    "a Rust function of another crate": (
        {
            "src/other.rs": "pub fn read_link(n: u32) -> u32 {\n    wrong\n}\n",
            "src/pay.rs": "use std::fs::{\n    read_link,\n};\n\nfn pay() {\n    HERE;\n}\n",
        },
        "read_link(path)",
        [],
    ),
    "a PHP class by its namespace": (
        {
            "a/Money.php": "<?php\nnamespace A;\nclass Money\n{\n"
            "    static function of($n)\n    {\n        return $n * 100;\n    }\n}\n",
            "b/Clock.php": "<?php\nnamespace B;\nclass Clock\n{\n"
            "    static function now()\n    {\n        return wrong();\n    }\n}\n",
            "b/pay.php": "<?php\nuse A\\Money;\nuse Kit\\Clock;\n\nHERE;\n",
        },
        "Money::of(Clock::now())",
        ["return $n * 100;"],
    ),
    "a Python method that is inherited": (
        {
            "base.py": "class Base:\n    def load(self):\n        return 'base'\n",
            "shop.py": "from base import Base\n\nclass Shop(Base):\n    def open(self):\n"
            "        HERE\n",
        },
        "self.load()",
        ["return 'base'"],
    ),
    "a Ruby class in a file of its name": (
        {
            "lib/price_list.rb": "class PriceList\n  def self.find(id)\n    ALL[id]\n  end\nend\n",
            "app/shop.rb": "class Shop\n  def open\n    HERE\n  end\nend\n",
        },
        "PriceList.find(1)",
        ["ALL[id]"],
    ),
    "a C++ class that is only announced": (
        {
            "db.h": "class Env;  // wrong\n",
            "env.h": "class Env {\n  int level;\n};\n",
            "put.cc": '#include "db.h"\n#include "env.h"\n\nvoid put() {\n  HERE;\n}\n',
        },
        "Env* env = nullptr",
        ["int level;"],
    ),
    "a Java field with a builder's method of its name": (
        {
            "Retry.java": "class Retry {\n  int most = 3;\n  class Builder {\n"
            f"    Builder most(int n) {{\n      return wrong;\n    }}\n  }}{GAP}"
            "  void run() {\n    HERE;\n  }\n}\n",
        },
        "repeat(most)",
        ["int most = 3;"],
    ),
    "a Java method of another type than the object's": (
        {
            "Options.java": "@Data\nclass Options {\n  int topScore;\n}\n",
            "Request.java": "class Request {\n  int getTopScore() {\n    return wrong;\n  }\n}\n",
            "Find.java": "class Find {\n  void f(Options given, Request r) {\n    HERE;\n  }\n}\n",
        },
        "given.getTopScore()",
        [],
    ),
    "a Python object that is only named like a class": (
        {
            "dom.py": "class DomWatcher:\n    def clear_cache(self):\n        return wrong\n",
            "tab.py": "class Tab:\n    def clear_cache(self):\n        return wrong\n",
            "page.py": "def close(page):\n    HERE\n",
        },
        "page._dom_watcher.clear_cache()",
        [],
    ),
    "a Python method at the end of a chain of declared types": (
        {
            "dom.py": "class Dom:\n    def clear_cache(self):\n        return 'dom'\n",
            "tab.py": "class Tab:\n    def clear_cache(self):\n        return wrong\n",
            "page.py": "class Page:\n    watcher: Dom\n",
            "close.py": "from page import Page\nfrom tab import Tab\n\n"
            "def close(page: Page):\n    HERE\n",
        },
        "page.watcher.clear_cache()",
        ["watcher: Dom", "return 'dom'"],
    ),
    "a Go type of another library, with the name of one of ours": (
        {
            "go.mod": "module shop\n",
            "nats/client.go": "package nats\n\ntype Client struct{}\n\n"
            "func (c *Client) OpenStream() {\n\twrong()\n}\n",
            "feed/feed.go": 'package feed\n\nimport "kit/mqtt"\n\n'
            "func start(c mqtt.Client) {\n\tHERE\n}\n",
        },
        "c.OpenStream()",
        [],
    ),
    "C macros that are not included, or stand in for the system's": (
        {
            "other/limits.h": "#define PATH_LIMIT wrong\n",
            "base.h": "#define POOL_SIZE 8\n",
            "setup.h": '#ifndef SETUP_H\n#include "base.h"\n'
            "#ifndef LONG_MAX\n#define LONG_MAX wrong\n#endif\n#endif\n",
            "take.c": '#include "setup.h"\n\nvoid take(void)\n{\n    HERE;\n}\n',
        },
        "use(PATH_LIMIT, LONG_MAX, POOL_SIZE)",
        ["#define POOL_SIZE 8"],
    ),
    "a word in a Python docstring": (
        {
            "base.py": "def load():\n    return wrong\n",
            "shop.py": 'from base import load\n\ndef open():\n    """Open.\n\n    HERE\n    """\n',
        },
        "Mind the load on it.",
        [],
    ),
    "a definition below many uses": (
        {
            "a.c": "void use(void)\n{\n" + "    log_line(1);\n" * 350 + "}\n"
            "void log_line(int n)\n{\n    emit(n);\n}\n",
            "b.c": "void take(void)\n{\n    HERE;\n}\n",
        },
        "log_line(2)",
        ["emit(n);"],
    ),
}


@pytest.mark.parametrize(("files", "line", "wanted"), CASES.values(), ids=CASES)
def test_a_name_leads_to_its_own_definition(repo, files, line, wanted):
    (path,) = (path for path in files if "HERE" in files[path])
    text = "".join(shown(repo, files, path, "HERE", line, with_reasons=True).values())
    assert [part for part in wanted if part not in text] == []
    assert "wrong" not in text
    assert bool(text) == bool(wanted)
