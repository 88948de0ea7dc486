<fund><name>Example</name>
<holding id="1"><value>65.5</value><bond><rate>1</rate><due>2030-02-15</due></bond></holding>
<holding id="2"><value>64.5</value><bond><rate>1</rate><due>2030-03-15</due></bond></holding>
<holding id="3"><value>46.5</value><share class="A"><vote>1</vote><vote>2</vote></share></holding>
<holding id="4"><value>35.5</value><bond><rate>2</rate><due>2030-05-15</due></bond></holding>
<holding id="5"><value>32.5</value><bond><rate>2</rate><due>2030-06-15</due></bond></holding>
<holding id="6"><value>20.5</value><share class="A"><vote>1</vote><vote>2</vote></share></holding>
<holding id="7"><value>21.5</value><bond><rate>1</rate><due>2030-08-15</due></bond></holding>
<holding id="8"><value>10.5</value><bond><rate>3</rate><due>2030-09-15</due></bond></holding>
<holding id="9"><value>76.5</value><share class="A"><vote>1</vote><vote>2</vote></share></holding>
<holding id="10"><value>76.5</value><bond><rate>4</rate><due>2030-02-15</due></bond></holding>
<holding id="11"><value>18.5</value><bond><rate>1</rate><due>2030-03-15</due></bond></holding>
<holding id="12"><value>76.5</value><share class="A"><vote>1</vote><vote>2</vote></share></holding>
<holding id="13"><value>91.5</value><bond><rate>3</rate><due>2030-05-15</due></bond></holding>
<holding id="14"><value>95.5</value><bond><rate>2</rate><due>2030-06-15</due></bond></holding>
<holding id="15"><value>90.5</value><share class="A"><vote>1</vote><vote>2</vote></share></holding>
<holding id="16"><value>35.5</value><bond><rate>1</rate><due>2030-08-15</due></bond></holding>
<holding id="17"><value>98.5</value><bond><rate>1</rate><due>2030-09-15</due></bond></holding>
<holding id="18"><value>18.5</value><share class="A"><vote>1</vote><vote>2</vote></share></holding>
<holding id="19"><value>27.5</value><bond><rate>4</rate><due>2030-02-15</due></bond></holding>
<holding id="20"><value>27.5</value><bond><rate>1</rate><due>2030-03-15</due></bond></holding>
<holding id="21"><value>76.5</value><share class="A"><vote>1</vote><vote>2</vote></share></holding>
<holding id="22"><value>51.5</value><bond><rate>3</rate><due>2030-05-15</due></bond></holding>
<holding id="23"><value>95.5</value><bond><rate>3</rate><due>2030-06-15</due></bond></holding>
<holding id="24"><value>27.5</value><share class="A"><vote>1</vote><vote>2</vote></share></holding>
<holding id="25"><value>85.5</value><bond><rate>1</rate><due>2030-08-15</due></bond></holding>
<holding id="26"><value>84.5</value><bond><rate>1</rate><due>2030-09-15</due></bond></holding>
<holding id="27"><value>87.5</value><share class="A"><vote>1</vote><vote>2</vote></share></holding>
<holding id="28"><value>10.5</value><bond><rate>2</rate><due>2030-02-15</due></bond></holding>
<holding id="29"><value>15.5</value><bond><rate>3</rate><due>2030-03-15</due></bond></holding>
<holding id="30"><value>79.5</value><share class="A"><vote>1</vote><vote>2</vote></share></holding>
</fund>
