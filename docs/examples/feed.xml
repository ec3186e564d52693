<?xml version="1.0" encoding="UTF-8"?>
<!-- Two fictional items that follow the bundled sample. docs/tutorial.md uses them. -->
<rss version="2.0">
  <channel>
    <title>Averne Money</title>
    <link>https://averne-money.example/</link>
    <description>Fictional financial news</description>
    <language>en</language>
    <item>
      <title>Regulator opens inquiry into Corrandel Bank outage</title>
      <link>https://averne-money.example/corrandel-inquiry</link>
      <pubDate>Mon, 17 Mar 2025 16:00:00 GMT</pubDate>
      <description>The banking regulator will investigate the failed database upgrade that locked six million Corrandel Bank customers out of their accounts on Thursday. Chief executive Maren Oakhollow said the lender would co-operate.</description>
    </item>
    <item>
      <title>Lenders raise fixed mortgage prices</title>
      <link>https://averne-money.example/mortgage-prices</link>
      <pubDate>Mon, 17 Mar 2025 16:30:00 GMT</pubDate>
      <description>Five-year home loans became dearer this week at three building societies and at Corrandel. Brokers blame higher bond yields, and expect first-time buyers to wait until the summer.</description>
    </item>
  </channel>
</rss>
